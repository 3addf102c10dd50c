"""What the app remembers for this user, outside any study."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

import platformdirs
from pydantic import BaseModel

from study.documents import read_document, write_document
from study.errors import StresslabError

Appearance = Literal["system", "light", "dark"]


def data_folder() -> Path:
    return platformdirs.user_data_path("stresslab", appauthor=False)


def _path() -> Path:
    return platformdirs.user_config_path("stresslab", appauthor=False) / "preferences.json"


class Preferences(BaseModel):
    """These are conveniences, so a file that cannot be read or written never stops the app."""

    format_version: Literal[1] = 1
    appearance: Appearance = "system"
    recent_studies: list[Path] = []

    @classmethod
    def load(cls) -> Self:
        with suppress(StresslabError):
            return read_document(_path(), cls)
        return cls()

    def save(self) -> None:
        with suppress(StresslabError):
            write_document(_path(), self)

    def forget(self, study: Path) -> None:
        self.recent_studies = [path for path in self.recent_studies if path != study]
        self.save()

    def remember(self, study: Path) -> None:
        self.recent_studies = [study, *(p for p in self.recent_studies if p != study)][:6]
        self.save()
