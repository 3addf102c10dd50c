"""The samples of one file of our BIDS export, a block at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from study.formats.bids_events import KIND
from study.formats.bids_layout import MISSING, OFFSET_COLUMN, Facts, StreamFacts
from study.formats.source import (
    BATCH_SAMPLES,
    HIGHEST_RATE_HZ,
    LONGEST_RECORDING_S,
    LOWEST_RATE_HZ,
    Piece,
    damaged,
)
from study.signals import Floats

_TEXT_BLOCK_BYTES = 2**20


class SignalSidecar(Facts):
    stresslab: StreamFacts
    sampling_frequency: Annotated[float, Field(ge=LOWEST_RATE_HZ, le=2 * HIGHEST_RATE_HZ)] = 1
    start_time: Annotated[float, Field(ge=-3600, le=LONGEST_RECORDING_S)] = 0
    columns: tuple[str, ...] = ()


def read_samples(path: Path, sidecar: SignalSidecar) -> Iterator[Piece]:
    """As they were stored: in whole counts of the resolution, if there is one."""
    facts = sidecar.stresslab
    for times_s, columns in (_sound if path.suffix == ".wav" else _table)(path, sidecar):
        values = columns if facts.axes else columns[:, 0]
        if not facts.resolution:
            yield times_s, values
            continue
        with np.errstate(all="ignore"):
            counts = np.rint(exact := values / facts.resolution).astype(f"int{facts.bits}")
        if not (np.abs(exact - counts) < 0.01).all():
            raise damaged(path, KIND, "its values do not fit the resolution in its sidecar")
        yield times_s, counts


def _table(path: Path, sidecar: SignalSidecar) -> Iterator[tuple[Floats, Floats]]:
    import pyarrow as pa
    import pyarrow.csv

    regular, width = sidecar.stresslab.nominal_rate_hz, max(1, len(sidecar.stresslab.axes))
    has_offsets = sidecar.columns[-1:] == (OFFSET_COLUMN,)
    names = [str(number) for number in range(width + (has_offsets or not regular))]
    layout = pyarrow.csv.ReadOptions(
        column_names=names,
        skip_rows=int(not regular),
        block_size=_TEXT_BLOCK_BYTES,
        use_threads=False,
    )
    cells = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(names, pa.float64()), null_values=[MISSING]
    )
    row = 0
    try:
        with pyarrow.csv.open_csv(
            path, layout, pyarrow.csv.ParseOptions(delimiter="\t"), cells
        ) as reader:
            for batch in reader:
                table = np.column_stack([c.to_numpy(zero_copy_only=False) for c in batch.columns])
                rows = np.arange(row, row := row + len(table))
                grid_s = sidecar.start_time + rows / sidecar.sampling_frequency
                if regular and grid_s[-1:].sum() > LONGEST_RECORDING_S:
                    raise damaged(path, KIND, "it lasts over 31 days")
                if not regular:
                    times_s, values = table[:, 0], table[:, 1:]
                else:
                    times_s = grid_s + table[:, -1] if has_offsets else grid_s
                    values = table[:, :width]
                present = np.isfinite(table).all(axis=1)
                yield times_s[present], values[present]
    except (pa.ArrowException, OSError) as error:
        raise damaged(path, KIND, error) from error


def _sound(path: Path, sidecar: SignalSidecar) -> Iterator[tuple[Floats, Floats]]:
    import soundfile

    facts, given = sidecar.stresslab, 0
    period_s = (facts.last_sample_time - sidecar.start_time) / max(1, facts.sample_count - 1)
    try:
        for block in soundfile.blocks(path, BATCH_SAMPLES, always_2d=True):
            if block.shape[1] != max(1, len(facts.axes)) or not np.isfinite(block).all():
                raise damaged(path, KIND, "it is not the sound that its sidecar describes")
            places = np.arange(given, given := given + len(block))
            yield sidecar.start_time + places * period_s, block
    except soundfile.SoundFileError as error:
        raise damaged(path, KIND, error) from error
