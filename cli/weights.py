"""`stresslab weights`"""

from pathlib import Path
from typing import Annotated

import typer

from cli.output import print_path, progress_bar


def weights(
    network: Annotated[str, typer.Argument(help="resnet50, vgg19 or vggish.")],
    source: Annotated[
        Path | None, typer.Option("--from", help="A folder or file, in place of the model hub.")
    ] = None,
) -> None:
    """Install a speech network’s weights. With no folder, they are downloaded from Hugging Face."""
    from workflows.weights import install_weights

    with progress_bar() as progress:
        installed = install_weights(network.lower(), source, progress)
    print_path(installed.file)
