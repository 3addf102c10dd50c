"""A protocol that is being edited: its text, what is wrong with it, and the way back."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path

import tomlkit

from protocol.blocks import BLOCK
from protocol.definition import Protocol, ProtocolFile, parse_protocol, parse_toml, toml_text
from protocol.mistakes import Place, ProtocolError
from study.errors import StresslabError
from workflows.protocols.fields import free_name, model_of, new_step, without_default
from workflows.protocols.files import write_text
from workflows.protocols.outline import earlier_steps, names_in, question_names, steps_in, table_at
from workflows.protocols.sections import Section, Table, sections_of, tables_in

_ASKING = ("questionnaire", "manikins")


class Draft:
    """Each edit is of the step at `place`, or of the protocol itself where that is empty."""

    def __init__(self, path: Path) -> None:
        self.path, self._on_disk = path, toml_text(path)
        self.undoable: list[tuple[str, Place]] = []
        self.redoable: list[tuple[str, Place]] = []
        self._typing_in: object = None
        self._take(self._on_disk)
        self._saved = self.text
        self.place: Place = self.mistake.place if self.mistake else ()

    @property
    def unsaved(self) -> bool:
        return self.text != self._saved

    @property
    def table(self) -> Table:
        return table_at(self.document, self.place)

    def set(self, key: str, value: object, part: object = None) -> None:
        """A run of edits to one `part` of one field is undone as one."""
        model = model_of(self.table) if self.place else ProtocolFile
        typing_in = self.place, key, part
        # A name is changed from what it was before the typing, which may pass through another's.
        again = key == "name" and typing_in == self._typing_in
        root = sections_of(self.undoable[-1][0] if again else self.text)
        section = self._at(root, self.place)
        if key == "name":
            names, old = names_in(root.table()), str(section.table().get("name"))
            if names.count(old) == 1 and value not in names:
                _follow_names(root, {old: str(value)})
        section.update({key: without_default(model, key, value)})
        self._change_to(root.text(), self.place, typing_in)

    def add(self, kind: str, title: str) -> None:
        """After this step, or at the end of this block or protocol."""
        step = new_step(kind, title)
        for key in [key for key in step if without_default(model_of(step), key, step[key]) is None]:
            del step[key]
        for question in tables_in(step, "questions"):
            question["name"] = free_name(question["name"], question_names(self.document))
        is_holder = not self.place or self.table.get("kind") == BLOCK
        last = (*self.place, len(tables_in(self.table)) - 1) if is_holder else self.place
        section = self._named_anew(Section.of("steps", step))
        earlier = earlier_steps(self.document, place := _beside(last, 1))
        felt = [name for name, table in earlier.items() if table.get("kind") not in _ASKING]
        if kind == "manikins" and felt:
            section.update({"about": felt[-1:]})
        with self._editing() as root:
            self._put(root, place, section)

    def duplicate(self) -> None:
        with self._editing() as root:
            copy = self._named_anew(deepcopy(self._at(root, self.place)))
            self._put(root, _beside(self.place, 1), copy)

    def remove(self) -> None:
        with self._editing() as root:
            self._take_out(root)
            left = len(self._at(root, self.place[:-1]).listed())
            self.place = (
                (*self.place[:-1], min(self.place[-1], left - 1)) if left else self.place[:-1]
            )

    def destination(self, way: str) -> Place | None:
        """Where going "up", "down", "in" or "out" leads, once it has left its own place."""
        if not self.place:
            return None
        holder, index = self.place[:-1], self.place[-1]
        steps = tables_in(table_at(self.document, holder))
        blocks = [at for at, step in enumerate(steps) if step.get("kind") == BLOCK]
        if way == "in" and index - 1 in blocks:
            return (*holder, index - 1, len(tables_in(steps[index - 1])))
        if way == "in":
            return (*holder, index, 0) if index + 1 in blocks else None
        if way == "out":
            return _beside(holder, 1) if holder else None
        target = _beside(self.place, -1 if way == "up" else 1)
        return target if 0 <= target[-1] < len(steps) else None

    def move(self, way: str) -> None:
        if target := self.destination(way):
            with self._editing() as root:
                self._put(root, target, self._take_out(root))

    def translate(self, code: str, translations: Mapping[str, str]) -> None:
        document = tomlkit.parse(self.text)
        languages = document.setdefault("translations", tomlkit.table(is_super_table=True))
        languages.setdefault(code, {})
        languages[code].update(translations)
        self._change_to(document.as_string(), self.place)

    def undo(self) -> None:
        self._travel(self.undoable, self.redoable)

    def redo(self) -> None:
        self._travel(self.redoable, self.undoable)

    def revert(self) -> None:
        self._change_to(self._saved, self.place)
        self.place = ()

    def save(self) -> None:
        if self.path.exists() and toml_text(self.path) != self._on_disk:
            raise StresslabError(
                f"{self.path.name} was changed elsewhere since you opened it; save yours as a copy."
            )
        self._write(self.path)

    def save_as_copy(self) -> None:
        taken = [path.stem for path in self.path.parent.glob("*.toml")]
        self._write(self.path.with_stem(free_name(self.path.stem, [*taken, self.path.stem])))

    def _write(self, path: Path) -> None:
        write_text(path, self.text)
        self.path, self._on_disk, self._saved = path, self.text, self.text

    def _take(self, text: str) -> None:
        self.document = parse_toml(text, f"the protocol {self.path.stem}")
        self.text = text
        self.protocol: Protocol | None = None
        self.mistake: ProtocolError | None = None
        try:
            self.protocol = parse_protocol(text, self.path.stem)
        except ProtocolError as mistake:
            self.mistake = mistake

    @contextmanager
    def _editing(self) -> Iterator[Section]:
        place = self.place
        yield (root := sections_of(self.text))
        self._change_to(root.text(), place)

    def _change_to(self, text: str, place: Place, typing_in: object = None) -> None:
        if text == (before := self.text):
            return
        self._take(text)
        if typing_in is None or typing_in != self._typing_in:
            self.undoable.append((before, place))
        self._typing_in, self.redoable = typing_in, []

    def _travel(self, source: list[tuple[str, Place]], other: list[tuple[str, Place]]) -> None:
        if source:
            other.append((self.text, self.place))
            text, self.place = source.pop()
            self._take(text)
            self._typing_in = None

    def _at(self, root: Section, place: Place) -> Section:
        return self._at(root.listed()[place[0]], place[1:]) if place else root

    def _take_out(self, root: Section) -> Section:
        self._at(root, self.place[:-1]).parts.remove(section := self._at(root, self.place))
        return section

    def _put(self, root: Section, place: Place, section: Section) -> None:
        if not (holder := self._at(root, place[:-1])).listed():
            holder.update({"steps": None})  # a hand-written `steps = []`
        holder.insert(place[-1], section)
        self.place = place

    def _named_anew(self, section: Section) -> Section:
        taken, renamed = names_in(self.document), {}
        for place, step in [((), section.table()), *steps_in(section.table())]:
            renamed[old] = name = free_name(old := str(step.get("name")), taken)
            self._at(section, place).update({"name": name})
            taken.append(name)
        _follow_names(section, renamed)
        return section


def _beside(place: Place, steps_on: int) -> Place:
    return (*place[:-1], place[-1] + steps_on)


def _follow_names(section: Section, renamed: Mapping[str, str]) -> None:
    """Keeps each questionnaire about the steps that it was about."""
    for part in section.listed():
        if "about" in part.body and isinstance(about := part.table().get("about"), list):
            part.update({"about": [renamed.get(str(name), name) for name in about]})
        _follow_names(part, renamed)
