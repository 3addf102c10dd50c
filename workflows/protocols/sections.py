"""A protocol's text, cut at its headings, so that a step moves with its comments and layout.

tomlkit edits within a section. It cannot move one: it gives a comment to the table above it.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

import tomlkit

Table = dict[str, Any]

_LISTED = re.compile(r"\s*\[\[\s*((?:steps\.)*)(steps|questions|rows)\s*\]\](.*\n)")
_CLOSING = re.compile(r"\]|\"\"\"|'''")
_WIDTH = 100


@dataclass(eq=False)
class Section:
    key: str = ""  # of the list that it is in; any other table keeps its heading in `beside`
    above: str = ""
    beside: str = ""
    body: str = ""
    parts: list[Section] = field(default_factory=list)

    @classmethod
    def of(cls, key: str, table: Table) -> Self:
        section = cls(key, "\n", "\n")
        section.update(table)
        return section

    def text(self, path: str = "") -> str:
        heading = f"[[{path}{self.key}]]" if self.key else ""
        inner = (part.text(f"{path}{self.key}." if self.key else "") for part in self.parts)
        return "".join([self.above, heading, self.beside, self.body, *inner])

    def listed(self, key: str = "steps") -> list[Section]:
        return [part for part in self.parts if part.key == key]

    def table(self) -> Table:
        table = tomllib.loads(self.body)
        for part in (part for part in self.parts if part.key):
            table.setdefault(part.key, []).append(part.table())
        return table

    def insert(self, index: int, part: Section) -> None:
        others = self.listed(part.key)
        after = self.parts.index(others[-1]) + 1 if others else len(self.parts)
        self.parts.insert(self.parts.index(others[index]) if index < len(others) else after, part)

    def update(self, fields: Table) -> None:
        """None takes a field out."""
        body = tomlkit.parse(self.body)
        for key, value in fields.items():
            if key in ("steps", "questions") or self.listed(key):
                self._relist(key, value or [])
                value = None
            if value is None:
                body.pop(key, None)
            elif isinstance(old := body.get(key), list) and _as_long(value, old):
                for index in (i for i, item in enumerate(value) if item != old[i]):
                    old[index] = tomlkit.value(_written(value[index]))
            else:
                body[key] = tomlkit.value(_laid_out(value, _WIDTH - len(f"{key} = ")))
        self.body = body.as_string()

    def _relist(self, key: str, tables: list[Table]) -> None:
        """A table that has only moved, or has changed in its place, keeps its section."""
        old = self.listed(key)
        spare = {part: part.table() for part in old}
        kept = []
        for table in tables:
            kept.append(same := next((part for part in spare if spare[part] == table), None))
            if same:
                del spare[same]
        self.parts = [part for part in self.parts if part not in old]
        for index, (table, part) in enumerate(zip(tables, kept, strict=True)):
            if not part and len(tables) == len(old) and (was := spare.get(old[index])):
                part = old[index]
                part.update({k: table.get(k) for k in was | table if was.get(k) != table.get(k)})
            self.parts.append(part or Section.of(key, table))


def sections_of(text: str) -> Section:
    """The text must be TOML that parses."""
    root = current = Section()
    notes = ""
    for statement in _statements(text):
        if statement.lstrip()[:1] in ("", "#"):
            notes += statement
            continue
        if statement.lstrip().startswith("["):
            # Comments that a blank line parts from this heading are about what is above them.
            own = re.match(r"(?:[ \t]*#.*\n)+(?=[ \t]*\n)|", notes)
            assert own
            current.body += own[0]
            holder, current = root, Section("", notes[own.end() :], statement)
            if heading := _LISTED.fullmatch(statement):
                current.key, current.beside = heading[2], heading[3]
                for _ in range(heading[1].count(".")):
                    holder = (holder.listed() or [holder])[-1]
            holder.parts.append(current)
        else:
            current.body += notes + statement
        notes = ""
    current.body += notes
    _unfold(root)
    return root


def tables_in(table: Table, key: str = "steps") -> list[Table]:
    """None at all, where a hand-written file has something else there."""
    found = table.get(key)
    return found if isinstance(found, list) and all(isinstance(t, dict) for t in found) else []


def _unfold(section: Section) -> None:
    """Steps that are written inline get headings, as all others have."""
    if "steps" in section.body and (inline := tables_in(tomllib.loads(section.body))):
        section.update({"steps": inline})
    for part in section.listed():
        _unfold(part)


def _statements(text: str) -> Iterator[str]:
    """Lines, but a list or a string that runs over several stays whole."""
    begun = ""
    for line in re.findall(r".*\n", text.replace("\r\n", "\n").removesuffix("\n") + "\n"):
        begun += line
        if begun == line or _CLOSING.search(line):
            with suppress(tomllib.TOMLDecodeError):
                tomllib.loads(begun)
                yield begun
                begun = ""


def _as_long(value: object, old: list[Any]) -> bool:
    return isinstance(value, list) and len(value) == len(old)


def _written(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{tomlkit.key(key).as_string()} = {_written(v)}" for key, v in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, str):  # tomlkit's own escapes are of a newer TOML than tomllib reads
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    return tomlkit.item(value).as_string()


def _laid_out(value: object, room: int) -> str:
    line = _written(value)
    if isinstance(value, list) and (len(line) > room or line.startswith("[{")):
        return "[\n" + "".join(f"    {_written(item)},\n" for item in value) + "]"
    if isinstance(value, str) and len(line) > room and not value.startswith(" "):
        lines = re.findall(rf".{{1,{_WIDTH - 4}}}(?: +|$)|[^ ]+ *", line[1:-1])
        return '"""\\\n' + "\\\n".join(lines) + '"""'
    return line
