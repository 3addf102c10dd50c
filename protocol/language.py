"""Putting what a participant sees and hears into their language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator

ENGLISH = "en"
_NUMBER, _GAP = re.compile(r"\d+"), "{}"


def _keep_their_numbers(translations: dict[str, str]) -> dict[str, str]:
    for text, translation in translations.items():
        if translation and text.count(_GAP) != translation.count(_GAP):
            raise ValueError(f'has another count of {{}} in "{translation}"; make it the same')
    return translations


# By the words as they are written. {} stands for a number, and an empty translation for none.
Translations = Annotated[dict[str, str], AfterValidator(_keep_their_numbers)]


@dataclass(frozen=True)
class Language:
    code: str = ENGLISH
    translations: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, text: str) -> str:
        """Line by line. What it has no translation of stays as it is."""
        return "\n".join(self.translation_of(line) or line for line in text.split("\n"))

    def translation_of(self, line: str) -> str | None:
        if exact := self.translations.get(line):
            return exact
        if pattern := self.translations.get(_NUMBER.sub(_GAP, line)):
            numbers = iter(_NUMBER.findall(line))
            return re.sub(re.escape(_GAP), lambda _: next(numbers, _GAP), pattern)
        return None if any(map(str.isalpha, line)) else line
