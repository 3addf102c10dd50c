"""Real files against a reader that shares no code with ours."""

import json
import random
import wave
import zipfile
from datetime import UTC, datetime

import bioread
import numpy as np
import pandas as pd
import pyedflib
import pytest
import pyxdf
import soundfile
from numpy.testing import assert_allclose, assert_array_equal

from study.errors import StresslabError
from study.formats import group_recordings, open_recording
from study.formats.source import NotARecordingError
from tests.study.formats.second_readers import biopac_channels, flac_counts, xdf_numbers


@pytest.fixture
def data(shared):
    return shared / "data"


@pytest.mark.parametrize(
    "name",
    [
        "vendor-files/edf/eegmat_Subject00_2.edf",
        "vendor-files/edf/supine_1min.edf",
        "ecg-subtraction/e00.edf",
    ],
)
def test_edf(data, read, name):
    source, signals = read(data / name)
    with pyedflib.EdfReader(str(data / name)) as edf:
        assert [column.key for column in source.columns] == edf.getSignalLabels()
        for index, signal in enumerate(signals.values()):
            assert signal.stream.rate_hz == edf.getSampleFrequency(index)
            assert_allclose(signal.values, edf.readSignal(index), atol=1e-9)
    assert len(signals) == len(source.columns)
    assert list(open_recording(data / name).streams()) == ["ecg"]


@pytest.mark.parametrize(
    ("name", "channels", "zero"),
    [
        ("ecg-beats/100", ["ecg", "ecg@v5"], 1024),
        ("ecg-noise/bw", ["other@bwnoisesignal0", "other@bwnoisesignal1"], 0),
    ],
)
def test_wfdb_in_twelve_bits(data, read, name, channels, zero):
    low, shared, high = np.fromfile(data / f"{name}.dat", np.uint8).reshape(-1, 3).T.astype(int)
    signals = read(data / name)[1]
    pairs = low + (shared % 16) * 256, high + (shared // 16) * 256
    for channel, counts in zip(channels, pairs, strict=True):
        assert_allclose(signals[channel].values, ((counts + 2048) % 4096 - 2048 - zero) / 200)
        assert_allclose(signals[channel].times_s, np.arange(650_000) / 360)
    assert list(open_recording(data / name).streams()) == channels


def test_wfdb_with_several_rates(data, read):
    frames = np.fromfile(data / "driving/drive17b.dat", "<i2").reshape(-1, 41)
    source, signals = read(data / "driving/drive17b.hea")
    assert_allclose(signals["ecg"].values, frames[:, :32].ravel() / 1000)
    assert_allclose(signals["resp"].values, frames[:, 39:].ravel() / 100)
    assert [file.suffix for file in source.files] == [".hea", ".dat"]


@pytest.mark.parametrize(
    ("name", "rate_hz", "columns"),
    [
        ("driving/drive05.csv.gz", 15.5, {"hr": 1, "resp": 2, "eda": 3}),
        ("breaths/bidmc_01_Signals.csv.gz", 125, {"resp": 1, "bvp": 2, "ecg@avr": 4, "ecg": 5}),
        ("rr-maths-exercise/g00.csv", None, {"rr": 0}),
    ],
)
def test_tables(data, read, name, rate_hz, columns):
    expected, signals = (
        np.loadtxt(data / name, delimiter=",", skiprows=1, ndmin=2),
        read(data / name)[1],
    )
    for channel, index in columns.items():
        assert_allclose(signals[channel].values, expected[:, index], rtol=1e-12)
        assert signals[channel].stream.rate_hz == rate_hz
        assert rate_hz is None or signals[channel].gaps() == []


@pytest.mark.parametrize(
    ("name", "channel", "unit", "transfer"),
    [
        ("SampleECG", "ecg", "mV", lambda adc: (adc / 2**10 - 0.5) * 3.3 / 1100 * 1000),
        ("ecg_sample", "ecg", "mV", lambda adc: (adc / 2**16 - 0.5) * 3 / 1019 * 1000),
        ("supine_1min", "ecg", "mV", lambda adc: (adc / 2**16 - 0.5) * 3 / 1019 * 1000),
        ("bvp_sample", "bvp", "µA", lambda adc: adc / 2**16 * 3 / 0.190060606),
        (
            "signal_sample_single_hub_RESPIRATION_2018_7_5",
            "resp",
            "%",
            lambda adc: (adc / 2**16 - 0.5) * 100,
        ),
    ],
)
def test_opensignals(data, read, name, channel, unit, transfer):
    path = data / f"vendor-files/opensignals/{name}.txt"
    (header,) = json.loads(path.read_text().splitlines()[1][1:]).values()
    signal = read(path)[1][channel]
    assert (signal.stream.unit, signal.stream.rate_hz) == (unit, header["sampling rate"])
    assert_allclose(signal.values, transfer(np.loadtxt(path)[:, -1]))
    assert_allclose(signal.times_s, np.arange(len(signal)) / header["sampling rate"])


def test_xdf_s_minimal_file(data, read):
    rows = xdf_numbers(data / "vendor-files/xdf/minimal.xdf")
    source, signals = read(data / "vendor-files/xdf/minimal.xdf")
    assert_array_equal(np.column_stack([signal.values for signal in signals.values()]), rows)
    assert_allclose(signals["other@senddatac1"].times_s, np.arange(9) / 10, atol=1e-9)
    assert [event.details["text"] for event in source.events[1:4]] == ["Hello", "World", "from"]


@pytest.mark.parametrize(
    ("name", "gaps", "markers"), [("clock_resets", 1, 175), ("empty_streams", 0, 1)]
)
def test_xdf_with_gaps_and_markers(data, read, name, gaps, markers):
    path = data / f"vendor-files/xdf/{name}.xdf"
    source, signals = read(path)
    raw = pyxdf.load_xdf(path, dejitter_timestamps=False)[0][1]["time_series"]
    assert_array_equal(np.column_stack([signal.values for signal in signals.values()]), raw)
    assert_array_equal(raw, xdf_numbers(path))
    assert {len(signal.gaps()) for signal in signals.values()} == {gaps}
    assert len(source.events) == markers
    assert sum("is empty" in note for note in source.notes) == 2 * (name == "empty_streams")


def test_biopac(data, read):
    path = data / "vendor-files/biopac/physio-5.0.1.acq"
    source, signals = read(path)
    assert [(c.channel, c.unit) for c in source.columns] == [
        ("other", "µS"),
        ("ecg", "mV"),
        ("resp", "V"),
        ("eda", "µS"),
    ]
    for signal, channel in zip(signals.values(), bioread.read(str(path)).channels, strict=True):
        assert_allclose(signal.values, channel.data)
        assert_allclose(signal.times_s, channel.time_index, atol=1e-3)
    for signal, values in zip(signals.values(), biopac_channels(path), strict=True):
        assert_allclose(signal.values, values)
    assert (source.events[1].time_s, source.events[1].details) == (4.309, {"text": "Breathe In"})
    assert source.started_at == datetime(2016, 2, 2, 16, 30, 56, 276000, UTC)


def test_polar_sensor_logger(data, read):
    folder = data / "vendor-files/polar-sensor-logger"
    source, signals = read(folder)
    start = pd.Timestamp("2022-04-25T11:39:02.323")
    assert source.started_at == start.to_pydatetime().astimezone()
    assert [event.time_s for event in source.events] == [60.06, 541.075]
    for name, kind, columns, kept, within_s in [
        ("acc", "ACC", [2, 3, 4], None, 0.01),
        ("bvp", "PPG", 2, None, 0.01),
        ("bvp@ppgchannel2", "PPG", 4, None, 0.01),
        ("hr", "HR", 1, lambda rows: rows[1] > 0, 0.001),
        ("rr", "PPI", 1, lambda rows: rows[3] == 0, 1.0),
    ]:
        rows = pd.read_csv(folder / f"Polar_Sense_{kind}.txt", sep=";", skiprows=1, header=None)
        rows = rows[kept(rows)] if kept else rows
        assert_array_equal(signals[name].values, rows[columns])
        late_s = (pd.to_datetime(rows[0]) - start).dt.total_seconds() - signals[name].times_s
        assert late_s.abs().quantile(0.95) < within_s
    rr = signals["rr"]
    assert np.mean(np.isclose(np.diff(rr.times_s), rr.values[1:] / 1000)) > 0.95
    assert {"rr", "acc", "bvp", "hr"} <= set(open_recording(folder).streams())


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("wrist-self-reports/S01.zip", "2013-02-20 17:55:19"),
        ("wrist-exercise/S01.zip", "2013-03-03 17:43:37"),
        ("wrist-stroop-interview/S02.zip", "2022-02-07 09:52:54"),
    ],
)
def test_empatica(data, read, name, start):
    source, signals = read(data / name)
    assert source.started_at == datetime.fromisoformat(f"{start}Z")
    with zipfile.ZipFile(data / name) as archive:
        for channel, scale in {"acc": 1 / 64, "bvp": 1, "eda": 1, "temp": 1, "hr": 1}.items():
            rows = np.loadtxt(archive.open(f"{channel.upper()}.csv"), delimiter=",", skiprows=1)
            assert_allclose(signals[channel].values, rows[1:] * scale, rtol=1e-12)
            assert signals[channel].stream.rate_hz == rows[0].max()
        beats = np.loadtxt(archive.open("IBI.csv"), delimiter=",", skiprows=1)
    assert_allclose(np.c_[signals["rr"].times_s, signals["rr"].values / 1000], beats)
    assert signals["hr"].times_s[0] == 10
    assert source.events and not source.notes


def test_an_empatica_export_that_was_joined_to_itself(data, read):
    source, signals = read(data / "wrist-self-reports/S02.zip")
    assert source.started_at.year == 2013
    assert signals["rr"].times_s[[0, -1]].tolist() == [17.359375, 1524.96875]
    assert "disagrees" in source.notes[0] and "from 1548 s on repeat" in source.notes[1]


def test_sound(data, read, tmp_path):
    counts, rate_hz = soundfile.read(data / "dialogues/dev00.flac", dtype="int16")
    assert_array_equal(counts, flac_counts(data / "dialogues/dev00.flac"))
    soundfile.write(tmp_path / "mono.wav", counts, rate_hz)
    with wave.open(str(tmp_path / "mono.wav")) as file:
        expected = np.frombuffer(file.readframes(len(counts)), "<i2") / 2**15
    for path in data / "dialogues/dev00.flac", tmp_path / "mono.wav":
        source, signals = read(path)
        assert next(source.blocks()).samples.dtype == np.int16
        assert_array_equal(signals["audio"].values, expected)
    soundfile.write(tmp_path / "stereo.wav", np.c_[counts, 0 * counts], rate_hz)
    source, signals = read(tmp_path / "stereo.wav")
    assert_allclose(signals["audio"].values, expected / 2)
    assert "mixed" in source.notes[0]


def test_folders_of_real_files_fall_into_their_recordings(data):
    assert len(group_recordings([data / "vendor-files"])[0]) == 12
    groups, others = group_recordings([data / "ecg-beats"])
    assert {tuple(file.suffix for file in group) for group in groups} == {(".hea", ".atr", ".dat")}
    assert (len(groups), others) == (12, [])
    with pytest.raises(NotARecordingError):
        open_recording(data / "wrist-exercise/LICENSE.txt")


@pytest.mark.parametrize(
    "name",
    [
        "vendor-files/edf/supine_1min.edf",
        "vendor-files/xdf/minimal.xdf",
        "vendor-files/biopac/physio-5.0.1.acq",
        "vendor-files/opensignals/ecg_sample.txt",
        "vendor-files/polar-sensor-logger/Polar_Sense_PPI.txt",
        "wrist-exercise/S01.zip",
        "driving/drive17b.hea",
    ],
)
def test_a_damaged_file_gives_sound_samples_or_one_sentence(data, read, saved, name):
    content, dice, refusals = (data / name).read_bytes(), random.Random(1), []
    saved("drive17b.dat", (data / "driving/drive17b.dat").read_bytes()[:8200])
    for attempt in range(12):
        spoilt = bytearray(
            content[: dice.randrange(len(content)) >> attempt] if attempt % 2 else content
        )
        for _ in range(0 if attempt % 2 else 4):
            spoilt[dice.randrange(min(700, len(content)))] = dice.randrange(256)
        try:
            read(saved((data / name).name, bytes(spoilt)))
        except StresslabError as error:
            refusals.append(str(error))
    assert refusals and not any("\n" in refusal for refusal in refusals)
