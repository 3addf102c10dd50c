"""Small JSON files that are read with validation and replaced whole, never half-written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from study.copying import replacing
from study.errors import StresslabError


def read_document[Document: BaseModel](
    path: Path, kind: type[Document], largest_bytes: int = 1_000_000
) -> Document:
    try:
        with path.open("rb") as file:
            return kind.model_validate_json(file.read(largest_bytes).decode("utf-8-sig", "replace"))
    except OSError as error:
        raise StresslabError(f"{path} cannot be opened ({error.strerror}); check it.") from error
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"][-1:] == ("format_version",):
            raise StresslabError(f"{path} is from a newer Stresslab; update to open it.") from error
        place = ".".join(map(str, first["loc"])) or "its content"
        raise StresslabError(
            f"{path} cannot be read ({place}: {first['msg']}); correct it or restore a copy."
        ) from error


def write_document(path: Path, document: BaseModel, indent: int | None = 2) -> None:
    with saving_in(path.parent), replacing(path) as draft:
        draft.write_text(document.model_dump_json(indent=indent) + "\n", "utf-8")


def check_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(map(_is_content, folder.iterdir()))):
        raise StresslabError(f"{folder} is not empty; name a new folder, so that nothing is lost.")


def _is_content(path: Path) -> bool:
    return path.name not in (".DS_Store", "desktop.ini")  # left by merely looking at a folder


@contextmanager
def saving_in(folder: Path) -> Iterator[None]:
    """Turns a failure to write there into a sentence."""
    try:
        yield
    except OSError as error:
        raise cannot_write(folder, error) from error


def cannot_write(folder: Path, error: OSError) -> StresslabError:
    return StresslabError(
        f"Nothing can be saved in {folder} ({error.strerror}); choose a folder you can write to."
    )
