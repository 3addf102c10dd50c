"""Making and deleting a study's own protocols, and bringing in the files that they show."""

import filecmp
from itertools import count
from pathlib import Path

from protocol.definition import parse_toml, protocol_files, toml_text
from study.copying import copy_verified, replacing
from study.documents import saving_in
from study.errors import StresslabError
from study.folder import Study
from study.text import file_name, reading
from workflows.protocols.fields import new_step
from workflows.protocols.sections import Section, sections_of


def write_text(path: Path, text: str) -> None:
    with saving_in(path.parent), replacing(path) as draft:
        draft.write_bytes(text.encode())


def protocol_path(study: Study, name_or_file: str) -> Path:
    files = protocol_files(study.protocols_folder)
    if not (path := files.get(name_or_file, Path(name_or_file))).is_file():
        raise StresslabError(f'There is no protocol "{name_or_file}"; use {", ".join(files)}.')
    return path


def create_protocol(study: Study, name: str, original: Path | None = None) -> Path:
    """The name is its title, and names its file."""
    if not any(map(str.isalnum, name := name.strip())):
        raise StresslabError("The protocol has no name; give it one.")
    stem = file_name(name.removesuffix(".toml"))
    if stem.casefold() in map(str.casefold, protocol_files(study.protocols_folder)):
        raise StresslabError(f'There is a protocol named "{stem}" already; choose another name.')
    if original:
        parse_toml(text := toml_text(original), f"the protocol {original.stem}")
        (root := sections_of(text)).update({"title": name})
    else:
        root = Section()
        root.update({"format_version": 1, "title": name, "steps": [new_step("timed", "Rest")]})
    write_text(path := study.protocols_folder / f"{stem}.toml", root.text())
    return path


def delete_protocol(path: Path) -> None:
    with saving_in(path.parent):
        path.unlink(missing_ok=True)


def add_stimulus(study: Study, source: Path) -> str:
    """Returns its name in the stimuli folder, which is numbered if another file has its own."""
    folder = study.stimuli_folder
    if source.resolve().is_relative_to(folder.resolve()):
        return source.resolve().relative_to(folder.resolve()).as_posix()
    wanted, present = Path(file_name(source.name)), {p.name.casefold(): p for p in folder.glob("*")}
    stems = (f"{wanted.stem}_{number}" if number > 1 else wanted.stem for number in count(1))
    while other := present.get((name := next(stems) + wanted.suffix).casefold()):
        with reading(source):
            if filecmp.cmp(source, other, shallow=False):
                return other.name
    with saving_in(folder):
        copy_verified(source, folder / name)
    return name
