"""European Data Format, EDF and EDF+."""

import warnings
from datetime import datetime
from pathlib import Path

import edfio

from study.errors import StresslabError
from study.formats.channels import Label, evenly_sampled, signals_from
from study.recording import LoadedRecording


def read_edf(path: Path) -> LoadedRecording:
    try:
        with warnings.catch_warnings(record=True, action="always") as complaints:
            edf = edfio.read_edf(path, header_encoding="latin-1")
            continuous = not edf.reserved.startswith("EDF+D") or edf.is_continuous
            columns = []
            for signal in edf.signals:
                label = Label.parse(signal.label, signal.physical_dimension)
                # An EEG montage has dozens of other channels; their labels suffice for a message.
                wanted = signal.data if label.channel_and_axis() else signal.get_data_slice(0, 0)
                columns.append(evenly_sampled(label, signal.sampling_frequency, wanted))
    except (ValueError, IndexError, ArithmeticError, UnboundLocalError) as error:
        raise StresslabError(
            f"{path} is not a readable EDF file ({error}); export it again."
        ) from error
    if not continuous:
        raise StresslabError(
            f"{path} is an EDF+ file with breaks in it; export each unbroken part on its own."
        )
    notes = [f"{path}: {complaint.message}" for complaint in complaints]
    return LoadedRecording(path, signals_from(path, columns), _start(edf), notes)


def _start(edf: edfio.Edf) -> datetime | None:
    try:
        return datetime.combine(edf.startdate, edf.starttime).astimezone()
    except ValueError:  # the date was anonymised
        return None
