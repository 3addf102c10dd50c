"""Putting what a participant sees and hears into their language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

ENGLISH = "en"
# Every shipped language has the same keys, which are all of Stresslab's own words.
REFERENCE_FILE = Path(__file__).parent / "languages" / "es.toml"
_NUMBER, _GAP = re.compile(r"\d+"), "{}"


def pattern_of(line: str) -> str:
    return _NUMBER.sub(_GAP, line)


def keeps_its_numbers(text: str, translation: str) -> bool:
    return not translation.strip() or text.count(_GAP) == translation.count(_GAP)


def is_code(code: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{2,3}(-[a-z0-9]{2,8})?", code))


def _keep_their_numbers(translations: dict[str, str]) -> dict[str, str]:
    for text, translation in translations.items():
        if not keeps_its_numbers(text, translation):
            raise ValueError(f'has another count of {{}} in "{translation}"; make it the same')
    return translations


def _checked_code(code: str) -> str:
    if not is_code(code):
        raise ValueError("is not a language’s code; write it in small letters, like de or pt-br")
    return code


Code = Annotated[str, AfterValidator(_checked_code)]
# By the words as they are written. {} stands for a number, and a blank translation for none.
Translations = Annotated[dict[str, str], AfterValidator(_keep_their_numbers)]


class Verbatim(str):
    """Words that are in the participant's language already, though they may look like English."""


@dataclass(frozen=True)
class Language:
    code: str = ENGLISH
    translations: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, text: str) -> str:
        """Line by line. What it has no translation of stays as it is."""
        if isinstance(text, Verbatim):
            return str(text)
        return "\n".join(self.translation_of(line) or line for line in text.split("\n"))

    def is_written_in_it(self, text: str) -> bool:
        """A session starts with no translation of a line only if it needs none."""
        return self.code != ENGLISH and None in map(self.translation_of, text.split("\n"))

    def translation_of(self, line: str) -> str | None:
        if exact := self.translations.get(line):
            return exact
        if pattern := self.translations.get(pattern_of(line)):
            numbers = iter(_NUMBER.findall(line))
            return re.sub(re.escape(_GAP), lambda _: next(numbers, _GAP), pattern)
        return None if any(map(str.isalpha, line)) else line
