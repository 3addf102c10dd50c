"""`stresslab features`"""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from cli.output import Jobs, Recordings, print_rows, tell
from study.errors import StresslabError


def features(
    recordings: Recordings,
    set_name: Annotated[
        str,
        typer.Option(
            "--set",
            help="paper: ECG, breathing and motion, every 30 s. wrist: pulse, skin conductance,"
            " temperature and activity. body: both. egemaps: the voice, for each turn."
            " lld: its low-level descriptors, every 10 ms. wemac-spectral, wemac-egemaps and"
            " wemac-compare: 38, 88 and 6,373 measures of the voice, for each second."
            " wemac-resnet50, wemac-vgg19 and wemac-vggish: its embeddings, for each second.",
        ),
    ] = "paper",
    jobs: Jobs = None,
) -> None:
    """Print features as CSV. A cell is empty where its feature is undefined."""
    from workflows.features import feature_set, write_features
    from workflows.parallel import in_parallel

    chosen = feature_set(set_name)
    columns = ["time_s", *chosen.facts, *chosen.names()]
    # Rows wait on the disk: they may not fit in memory, and a bad file must print none.
    with TemporaryDirectory() as folder:
        tables = [Path(folder, str(number)) for number in range(len(recordings))]
        tasks = [
            partial(write_features, Path(name), set_name, table)
            for name, table in zip(recordings, tables, strict=True)
        ]
        results = zip(tables, in_parallel(tasks, jobs), strict=True)

        def rows_of(_name: str) -> Iterator[list[str]]:
            table, result = next(results)
            if isinstance(result, StresslabError):
                raise result
            tell("\n".join(result))
            return _taken_from(table)

        print_rows(recordings, columns, rows_of)


def _taken_from(table: Path) -> Iterator[list[str]]:
    with table.open(encoding="utf-8", newline="") as file:
        yield from csv.reader(file)
    table.unlink()
