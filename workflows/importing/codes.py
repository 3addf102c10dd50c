"""Suggesting a participant code for a file. A name is never taken for one."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from study.erasure.receipts import Receipt

# A letter or two, or a word for a person, and then a number. More letters may be a name.
_CODE_LIKE = re.compile(
    r"(?i)sub-([a-z0-9]+)|((?:sub|subj|subject|participant|[a-z]{1,2})[-_]?\d{1,4}|\d{1,4})"
    r"(?![^\W_]|-\d)",
    re.ASCII,
)
_NOT_A_PERSON = re.compile(r"(?i)(rr|hr|ch|t|v|g|w)[-_]?\d")  # a time, visit, group or wave


def code_in(files: Sequence[Path]) -> str:
    """From the start of the file's name, or else from its folder's. Empty if neither has one."""
    first = files[0].absolute()
    own_names = {file.name.partition(".")[0] for file in files}
    for name in [*own_names] * (len(own_names) == 1) + [first.parent.name]:
        found = _CODE_LIKE.match(name)
        # A number that only begins a name is more likely to count files, or to be a date.
        if found and not _NOT_A_PERSON.match(name) and (name[0].isalpha() or name.isdigit()):
            return found[1] or found[2]
    return ""


def fresh_codes(taken: Collection[str], receipts: Sequence[Receipt]) -> Iterator[str]:
    known = {code.casefold() for code in taken}
    for code in (f"I{number:02}" for number in itertools.count(1)):
        if code.casefold() not in known and not any(r.is_for(code) for r in receipts):
            yield code
