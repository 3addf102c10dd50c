import contextlib
import json
from base64 import b64encode
from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from study.field import Package
from study.signals import Chunk, Stream
from workflows.field.link.bodies import SAMPLE_TYPES
from workflows.field.link.refusal import RefusedError
from workflows.field.link.sender import samples_body
from workflows.field.link.unpacking import Decoders, phone_drivers, sample_chunks
from workflows.field.relay import _packages

PACKAGE = Package("s", 0, "samples", "", 1000, 0, -1000)
ANYTHING = st.recursive(
    st.none() | st.floats() | st.integers() | st.sampled_from(["rr", "acc", "hr", "ms", "AAAA"]),
    st.lists,
    max_leaves=8,
)
FIELDS = "channel unit first_s last_s rate_hz scale axes values data type"


@given(st.data(), st.sampled_from(SAMPLE_TYPES.split()), st.sampled_from(["", "z", "xyz"]))
def test_what_a_relay_sends_is_what_arrives(data, kind, axes):
    shape = (data.draw(st.integers(1, 40)), len(axes))[: 1 + bool(axes)]
    samples = data.draw(arrays(kind, shape, elements=st.integers(0, 127)))
    stream = Stream("acc", "band", "g", 32, 0.25, tuple(axes), "replayed")
    sent = Chunk(stream, samples, 2, 2 + (len(samples) - 1) / 32, 0)
    (come,) = sample_chunks(samples_body([sent], 1000), PACKAGE)
    assert come.stream == replace(stream, device="link-band")
    assert (come.first_s, come.last_s, come.samples.dtype) == (sent.first_s, sent.last_s, kind)
    np.testing.assert_array_equal(come.samples, samples)


@given(st.dictionaries(st.sampled_from(FIELDS.split()), ANYTHING, max_size=3))
def test_any_block_is_refused_or_gives_finite_samples_in_order(changes):
    block = {"channel": "eda", "unit": "uS", "first_s": 1000, "rate_hz": 4, "values": [1, 2]}
    with contextlib.suppress(RefusedError):
        for chunk in sample_chunks(json.dumps({"blocks": [block | changes]}).encode(), PACKAGE):
            assert np.isfinite(chunk.samples).all() and chunk.first_s <= chunk.last_s


@given(st.sampled_from(list(phone_drivers())), st.lists(st.binary(max_size=40), min_size=1))
def test_any_packets_give_only_finite_samples(driver, packets):
    timed = [[1000 + n, b64encode(packet).decode()] for n, packet in enumerate(packets)]
    chunks = Decoders().chunks(json.dumps({"driver": driver, "packets": timed}).encode(), PACKAGE)
    assert all(np.isfinite([c.first_s, *c.samples.ravel()]).all() for c in chunks)


@given(st.lists(st.floats(0, 3), max_size=30), st.data())
def test_a_relay_that_starts_again_cuts_the_same_packages(steps_s, data):
    stream = Stream("eda", "band", "uS", 4)
    chunks = [(n, Chunk(stream, np.ones(1), t, t, t)) for n, t in enumerate(np.cumsum(steps_s))]
    whole = [[n for n, _ in package] for package in _packages(chunks)]
    place = data.draw(st.integers(0, len(whole) - 1))
    again = _packages(chunks[sum(map(len, whole[:place])) :])
    assert [[n for n, _ in package] for package in again] == whole[place:]
