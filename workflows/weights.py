"""Installing a speech network's weights, from the model hub or from a folder."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from processing.features.embeddings import EMBEDDERS, Weights, note_file
from processing.networks import require_torch
from study.copying import fingerprint, replacing
from study.documents import saving_in, write_document
from study.errors import StresslabError
from study.progress import Progress
from workflows.apart import run_apart

WEIGHT_SUFFIXES = ".safetensors", ".pth", ".pt", ".bin"
_LARGEST_BYTES = 1_500_000_000


def install_weights(network: str, source: Path | None, progress: Progress) -> Weights:
    """With no source they are downloaded, which is the only time that the hub is contacted."""
    if network not in EMBEDDERS:
        raise StresslabError(f"There is no network called {network}; use {', '.join(EMBEDDERS)}.")
    if not (source or (about := EMBEDDERS[network]).hub):
        raise StresslabError(
            f"{about.title}’s makers have no weights on the hub; name a folder with those of"
            f" {about.makers}."
        )
    file = source and _weights_in(source, network)
    require_torch("Installing weights")
    (weights,) = run_apart(partial(_install, network, file), progress)
    return weights


def _weights_in(source: Path, network: str) -> Path:
    if not source.exists():
        raise StresslabError(f"There is nothing at {source}; check the name.")
    found = [source]
    if source.is_dir():
        found = sorted(file for file in source.iterdir() if file.suffix.lower() in WEIGHT_SUFFIXES)
        named = [file for file in found if network in file.name.lower() and "pca" not in file.name]
        safe = [file for file in named or found if file.suffix.lower() == WEIGHT_SUFFIXES[0]]
        found = safe or named or found
    if len(found) != 1:
        raise StresslabError(
            f"{source} has {'several files' if found else 'no file'} of weights; name one that ends"
            " in .safetensors or .pth."
        )
    if found[0].stat().st_size > _LARGEST_BYTES:
        raise StresslabError(f"{found[0]} is over 1.5 GB, so it is none of these networks.")
    return found[0]


def _install(network: str, file: Path | None, progress: Progress) -> Iterator[Weights]:
    from processing.deep.embedders import converted

    source = file.name if file else EMBEDDERS[network].hub
    with TemporaryDirectory() as folder:
        file = file or _downloaded(source, Path(folder))
        progress(0.5)
        weights = Weights.model_validate(
            {"network": network, "source": source, "fingerprint": fingerprint([file])}
        )
        onnx = converted(network, file)
    with saving_in(weights.file.parent), replacing(weights.file) as draft:
        draft.write_bytes(onnx)
    write_document(note_file(network), weights)
    yield weights


def _downloaded(repository: str, folder: Path) -> Path:
    os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, "model.safetensors", local_dir=folder, token=False))
    except Exception as error:  # the hub's, and those of whichever HTTP library it uses
        raise StresslabError(
            f"{repository} could not be downloaded ({type(error).__name__}); check the connection,"
            " or get its model.safetensors elsewhere and name that folder."
        ) from error
