import numpy as np
import pytest

from study.formats import open_source
from study.signals import Signal


@pytest.fixture
def read():
    """Opens a source and joins its blocks, checking on the way what a block promises."""

    def source_and_signals(*paths, **overrides):
        source, shares = open_source(paths, overrides), []
        blocks = list(source.blocks(shares.append))
        assert shares == sorted(shares) and shares[-1] == 1
        signals = {}
        for name, stream in source.streams.items():
            if own := [block for block in blocks if block.name == name]:
                assert len({block.samples.dtype for block in own}) == 1
                times_s = np.concatenate([block.times_s for block in own])
                values = np.concatenate([block.samples for block in own]) * float(stream.scale)
                assert times_s[0] >= 0 and (np.diff(times_s) > 0).all()
                assert np.isfinite(values).all() and len(values) == len(times_s)
                signals[name] = Signal(stream, times_s, values)
        return source, signals

    return source_and_signals


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
