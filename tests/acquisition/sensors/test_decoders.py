"""Captured packets, and the same bytes in any pieces, damaged, repeated or lost."""

import itertools
import json
import random
import struct
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from acquisition.sensors import bioharness_frames, movesense, vernier
from acquisition.sensors.bioharness_frames import BioHarnessDecoder
from acquisition.sensors.bitalino_frames import BitalinoDecoder, parse_frame
from acquisition.sensors.heart_rate import HeartRateDecoder, parse_measurement
from acquisition.sensors.movesense import MovesenseDecoder
from acquisition.sensors.polar_h10 import PolarDecoder
from acquisition.sensors.vernier import VernierDecoder
from tests.rigs.ble_devices import movesense_ecg, movesense_motion, vernier_forces
from tests.rigs.serial_devices import bitalino_frame, ten_bit_ramp, zephyr_packet

MIDNIGHT = datetime(2026, 12, 31, 23, 59, 58)


@pytest.fixture
def vectors(shared):
    return lambda name: json.loads((shared / f"reference/vectors/{name}.json").read_text())


def fed(decoder, pieces, channel=None):
    packets = [packet for piece in pieces for packet in decoder.feed(piece)]
    return [packet for packet in packets if channel in (None, packet.stream.channel)]


def samples_of(packets):
    return np.concatenate([packet.samples for packet in packets]).tolist() if packets else []


def in_pieces(data, seed):
    cuts = sorted(random.Random(seed).choices(range(len(data) + 1), k=len(data) // 20))
    return [data[a:b] for a, b in itertools.pairwise([0, *cuts, len(data)])]


def zephyr_ecg(number, moment=None):
    moment = moment or MIDNIGHT + timedelta(milliseconds=252 * number)
    return zephyr_packet(0x22, 250 + number, moment, ten_bit_ramp(63 * number, 63))


def test_heart_rate_vectors(vectors):
    for vector in vectors("heart_rate")["vectors"]:
        found, expected = parse_measurement(bytes.fromhex(vector["hex"])), vector["decoded"]
        assert (found.bpm, found.contact) == (expected["bpm"], expected.get("contact"))
        assert list(found.intervals) == expected.get("rr_1024", [])


def test_intervals_become_milliseconds_and_none_come_without_contact():
    first, second = fed(
        HeartRateDecoder("d"), [bytes.fromhex("105819030f03"), bytes.fromhex("14581903")], "rr"
    )
    assert first.samples[0] * first.stream.scale == pytest.approx(774.4, abs=0.1)
    assert (second.device_ns - first.device_ns) / 1e6 == pytest.approx(764.6, abs=0.1)


def test_movesense_vectors(vectors):
    document = vectors("movesense")
    by_path = {vector["path"]: vector for vector in document["vectors"]}
    payload, expected = (by_path["/Meas/IMU9/52"][key] for key in ("hex", "decoded"))
    acc, gyro, mag, quat = MovesenseDecoder("d").feed(
        bytes([2, movesense.MOTION]) + bytes.fromhex(payload)
    )
    stamp_ms, *triples = expected.values()
    assert [acc.stamp, *(packet.samples.tolist() for packet in (acc, gyro, mag))] == [
        stamp_ms,
        *triples,
    ]
    upwards = Rotation.from_quat(quat.samples[-1], scalar_first=True).apply(acc.samples[-1].copy())
    assert upwards == pytest.approx([0, 0, 9.82], abs=0.15)

    counts, microvolts = document["raw_counts_to_uV"].values()
    (ecg,) = MovesenseDecoder("d").feed(struct.pack("<BBI16i", 2, 1, 0, *counts * 4))
    assert np.round(1000 * ecg.samples[:4] * ecg.stream.scale).tolist() == microvolts
    assert set(movesense.ECG_RATES_HZ.values()) <= set(
        by_path["/Meas/ECG/Info"]["decoded"]["rates"]
    )
    assert movesense.MOTION_RATE_HZ in by_path["/Meas/Acc/Info"]["decoded"]["rates"]


def test_movesense_joins_split_packets_and_drops_an_orphan_half():
    first, second = movesense_motion(movesense.MOTION, 0, count=8)
    (acc,) = fed(MovesenseDecoder("d"), [second, first, first, second], "acc")
    assert acc.samples.shape == (8, 3)


def test_movesense_time_goes_on_through_the_wrap_of_its_stamp():
    packets = fed(
        MovesenseDecoder("d"), [movesense_ecg(1, 2**32 - 70 + 64 * n, 0) for n in range(4)]
    )
    assert np.diff([packet.device_ns for packet in packets]).tolist() == [64_000_000] * 3


def test_vernier_vectors(vectors):
    measurement, reply = vectors("vernier")["vectors"]
    decoder = VernierDecoder("d")
    packets = fed(decoder, in_pieces(bytes.fromhex(reply["hex"] + measurement["hex"]), 0))
    assert samples_of(packets) == measurement["decoded"]["force_N"]
    key = reply["decoded"]["reply_to"], reply["decoded"]["command_counter"]
    assert int.from_bytes(decoder.replies[key], "little") == reply["decoded"]["available_mask"]
    assert vernier.framed(b"\x51", 0xFD).hex() == "5805fdab51"


def test_bitalino_vectors(vectors):
    for vector in vectors("bitalino")["vectors"]:
        data, expected = bytes.fromhex(vector["hex"]), vector["decoded"]
        frame = parse_frame(data, vector["channels"])
        assert (frame.sequence, frame.analog) == (expected["seq"], expected["analog"])
        assert bitalino_frame(frame.sequence, frame.analog) == data  # and so the emulator is right


def test_bioharness_capture(vectors):
    capture = vectors("zephyr_bioharness")["vectors"]
    decoder = BioHarnessDecoder("d")
    packets = fed(decoder, in_pieces(bytes.fromhex("".join(v["hex"] for v in capture)), 0))

    def stated(message_id, key):
        return [v["decoded"][key] for v in capture if v["decoded"]["id"] == message_id]

    def of(channel):
        return [packet for packet in packets if packet.stream.channel == channel]

    for channel, message_id in (("ecg", 0x22), ("resp", 0x21), ("acc", 0x25)):
        assert [(p.samples.ravel() + 512).tolist() for p in of(channel)] == stated(
            message_id, "raw"
        )
        assert [p.stamp for p in of(channel)] == stated(message_id, "ms_of_day")
        assert not any(p.after_break for p in of(channel)[1:])
    assert samples_of(of("rr")) == [935, 909, 905, 877, 901]
    assert samples_of(of("hr")) == stated(0x2B, "bpm")
    assert decoder.battery_percent == stated(0x2B, "battery_percent")[-1]
    assert of("resp")[0].stream.rate_hz == pytest.approx(17.857, abs=0.001)
    assert bioharness_frames.request(0xBD, b"\1\0").hex() == "02bd020100c403"


def test_bioharness_time_survives_midnight_wraps_repeats_long_losses_and_a_restart():
    numbers = [0, 1, 1, 0, 7, 8, 8 + 256, 9 + 256]
    frames = [*map(zephyr_ecg, numbers), zephyr_ecg(3, datetime(2000, 1, 1))]
    *before, restarted = fed(BioHarnessDecoder("d"), frames)
    assert [(p.device_ns - before[0].device_ns) / 252e6 for p in before] == [0, 1, 7, 8, 264, 265]
    assert restarted.after_break


def bitalino_ramp(count):
    return [bitalino_frame(n, [n % 1024, (7 * n + 5) % 1024, 3]) for n in range(count)]


# A decoder, a clean stream's messages, the channel that holds a ramp, and its first value.
BYTE_STREAMS = {
    "bioharness": (lambda: BioHarnessDecoder("d"), [zephyr_ecg(n) for n in range(16)], "ecg", -512),
    "bitalino": (
        lambda: BitalinoDecoder("d", ["eda", "ecg", "resp"]),
        bitalino_ramp(1000),
        "eda",
        0,
    ),
    "vernier": (
        lambda: VernierDecoder("d"),
        [vernier_forces(n, range(4 * n, 4 * n + 4)) for n in range(40)],
        "resp",
        0,
    ),
}


@pytest.mark.parametrize("kind", BYTE_STREAMS)
@given(seed=st.integers(0, 10**6))
def test_any_chunking_gives_the_same_samples(kind, seed):
    make, messages, channel, _ = BYTE_STREAMS[kind]
    whole = samples_of(fed(make(), messages, channel))
    assert len(whole) >= 160
    assert samples_of(fed(make(), in_pieces(b"".join(messages), seed), channel)) == whole


@pytest.mark.parametrize("kind", BYTE_STREAMS)
@given(seed=st.integers(0, 10**6), damage=st.sampled_from(["flip", "drop", "insert"]))
def test_after_damage_it_finds_its_place_again_and_invents_nothing(kind, seed, damage):
    make, messages, channel, first = BYTE_STREAMS[kind]
    chance, data = random.Random(seed), bytearray(b"".join(messages))
    at = chance.randrange(len(data) // 4, len(data) // 2)
    if damage == "flip":
        data[at] ^= 1 << chance.randrange(8)
    elif damage == "drop":
        del data[at : at + chance.randint(1, 40)]
    else:
        data[at:at] = chance.randbytes(chance.randint(1, 40))
    clean = samples_of(fed(make(), messages, channel))
    packets = fed(make(), in_pieces(bytes(data), seed), channel)
    found = samples_of(packets)
    assert all(a < b for a, b in itertools.pairwise(found))
    assert set(found) <= set(range(first, first + 1024))
    assert len(found) >= 0.85 * len(clean) and found[-1] >= clean[-1] - 45
    for packet in packets:
        assert np.diff(packet.samples).tolist() == [1] * (len(packet.samples) - 1)
    if kind != "vernier":  # which has neither stamps nor a known counter
        lags = {p.device_ns // round(p.stream.period_s * 1e9) - int(p.samples[-1]) for p in packets}
        assert len(lags) == 1


@pytest.mark.parametrize(
    "make",
    [*(stream[0] for stream in BYTE_STREAMS.values())]
    + [lambda kind=kind: kind("d") for kind in (PolarDecoder, HeartRateDecoder, MovesenseDecoder)],
)
@given(
    pieces=st.lists(
        st.tuples(
            st.sampled_from([b"", b"\2\1", b"\2\3", b"\3\3", b"\x20", b"\x16"]),
            st.sampled_from([0, 1, 5, 40, 68, 76, 150]),
            st.integers(0, 99),
        ),
        max_size=12,
    )
)
def test_rubbish_never_crashes_a_decoder_or_gives_a_value_that_is_not_finite(make, pieces):
    data = [head + random.Random(seed).randbytes(size) for head, size, seed in pieces]
    for packet in fed(make(), data):
        assert np.isfinite(packet.samples).all() and abs(packet.device_ns) < 2**63


@pytest.mark.parametrize("kind", BYTE_STREAMS)
@pytest.mark.parametrize(
    "noise", [random.Random(1).randbytes(40_000), bytes(40_000)], ids=["random", "zeros"]
)
def test_a_stream_of_noise_gives_no_samples(kind, noise):
    assert fed(BYTE_STREAMS[kind][0](), in_pieces(noise, 0)) == []


def test_a_bitalino_that_skips_frames_keeps_nearly_all_the_others_in_their_places():
    chance = random.Random(0)
    sent = {n: frame for n, frame in enumerate(bitalino_ramp(1000)) if chance.random() > 0.05}
    packets = fed(BYTE_STREAMS["bitalino"][0](), sent.values(), "eda")
    found = samples_of(packets)
    assert found[-1] > 940 and len(found) > 0.85 * sum(n <= found[-1] for n in sent)
    assert {packet.device_ns // 10**6 - packet.samples[-1] for packet in packets} == {0}
