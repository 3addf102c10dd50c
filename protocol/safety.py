"""The lines that no protocol may reword: the screens' own, and those that keep water safe."""

import tomllib
from functools import cache
from typing import Annotated

from pydantic import AfterValidator

from protocol.kinds.cold_water import SAFETY_LINES
from protocol.language import REFERENCE_FILE, Translations, pattern_of
from protocol.run import SCREENING_WORDS


@cache
def _fixed_lines() -> set[str]:
    screens = tomllib.loads(REFERENCE_FILE.read_text("utf-8"))["screens"]
    return set(map(pattern_of, [*screens, *SAFETY_LINES, SCREENING_WORDS]))


def _leave_fixed_lines(translations: Translations) -> Translations:
    for text in (text for text in translations if pattern_of(text) in _fixed_lines()):
        raise ValueError(f'rewords "{text}", which no protocol may change; remove that line')
    return translations


OwnTranslations = Annotated[Translations, AfterValidator(_leave_fixed_lines)]
