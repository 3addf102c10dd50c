"""Other tools' annotation files. A new format is one module here and one line in the table."""

from importlib import import_module
from pathlib import Path

from study.errors import StresslabError, no_file_at
from study.exchange.tiers import FormatError, Tier, check

_READERS = {
    ".annotation": "nova",
    ".annotation~": "nova",
    ".textgrid": "textgrid",
    ".eaf": "elan",
    ".txt": "audacity",
    ".rttm": "rttm",
    ".csv": "tables",
    ".tsv": "tables",
    ".xlsx": "tables",
}
ANNOTATION_SUFFIXES = tuple(_READERS)


def read_tiers(path: Path) -> list[Tier]:
    if not path.is_file():
        raise no_file_at(path)
    if (module := _READERS.get(path.suffix.lower())) is None:
        raise StresslabError(
            f"{path} is not a kind of annotation file that Stresslab reads; give one that ends in"
            f" {', '.join(ANNOTATION_SUFFIXES)}."
        )
    try:
        tiers: list[Tier] = import_module(f"{__name__}.{module}").read(path)
        for tier in tiers:
            check(tier)
    except FormatError as error:
        place = f", line {error.line}" if error.line else ""
        raise StresslabError(f"In {path}{place}, {error}.") from error
    return tiers
