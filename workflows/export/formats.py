"""The formats of an export. A new one is a module here with a `write`, and a line in the table."""

from dataclasses import dataclass, fields, replace

from study.errors import StresslabError
from workflows.sharing import Included


@dataclass(frozen=True)
class Format:
    title: str
    about: str
    module: str  # loaded on first use, since each brings its own libraries
    lacks: tuple[str, ...] = ()  # the fields of `Included` that it has no place for
    needs: tuple[str, ...] = ()  # those that choosing it asks for

    def holding(self, asked: Included) -> Included:
        return replace(asked, **dict.fromkeys(self.lacks, False) | dict.fromkeys(self.needs, True))

    def ignored(self, asked: Included) -> list[str]:
        return [f.name for f in fields(asked) if f.name in self.lacks and getattr(asked, f.name)]


_MEASURES = "voice_features", "compare_features", "embeddings"
FORMATS = {
    "bids": Format("BIDS", "A data set to publish, with every signal", "bids"),
    "csv": Format("CSV", "Tables for SPSS, jamovi, R or Excel", "tidy", lacks=("voice",)),
    "edf": Format(
        "EDF+", "Signals for Kubios, MNE or EDFbrowser", "edf", lacks=("voice", *_MEASURES)
    ),
    "wav": Format(
        "WAV",
        "The voice, in a file for each step",
        "wav",
        lacks=(*_MEASURES, "notes"),
        needs=("voice",),
    ),
}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise StresslabError(f"There is no format called {name}; choose from {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]
