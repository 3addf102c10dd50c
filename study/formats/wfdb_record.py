"""PhysioNet's WFDB records: a `.hea` header with its signal files."""

from datetime import datetime
from pathlib import Path

import wfdb

from study.errors import StresslabError
from study.formats.channels import Label, evenly_sampled, signals_from
from study.recording import LoadedRecording


def read_wfdb(path: Path) -> LoadedRecording:
    try:
        # The expanded layout keeps each signal at its own full rate.
        record = wfdb.read_record(path.absolute().with_suffix(""), layout="expanded")
    except FileNotFoundError as error:
        raise StresslabError(
            f"{Path(error.filename).name} is missing beside {path}; a WFDB record needs its"
            " header and its signal files in one folder."
        ) from error
    except (ValueError, LookupError, TypeError, ArithmeticError) as error:
        raise StresslabError(
            f"{path} is not a readable WFDB record ({error}); export it again."
        ) from error
    facts = record.metadata
    columns = [
        evenly_sampled(Label.parse(about.name or "", about.units or ""), facts.fs * count, values)
        for about, count, values in zip(
            facts.signals, record.signals.samples_per_frame, record.signals.values, strict=True
        )
    ]
    started_at = None
    if facts.base_date and facts.base_time is not None:
        started_at = datetime.combine(facts.base_date, facts.base_time).astimezone()
    return LoadedRecording(path, signals_from(path, columns), started_at)
