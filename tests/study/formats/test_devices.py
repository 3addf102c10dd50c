"""What the real files do not show: other sensors, lost samples and the vest's layouts."""

import json
import struct
from datetime import datetime, timedelta

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from study.errors import StresslabError
from study.formats import delimited, group_recordings

HUB = {"device": "biosignalsplux", "sensor": ["ECG"], "column": ["nSeq", "CH1"], "resolution": [16]}
BEATS = np.array([200, 200, 200, 190, 215, 215, 180, 230, 205, 201] * 3)  # in samples of ECG


def vest_columns():
    """Each with its rate. The interval is held from the beat that ends it."""
    ended = np.searchsorted(np.cumsum(BEATS), np.arange(0, BEATS.sum() + 50, 50), side="right")
    ramp = np.arange(600)
    return {
        "ECG Value": (250, np.arange(6300) % 97),
        "ECGRR Value": (5, np.r_[0, BEATS][ended]),
        **{f"Acc{axis} Value": (25, ramp + i) for i, axis in enumerate("XYZ")},
        **{f"Q{i} Value": (25, ramp * i) for i in range(4)},
        "RespPiezo Value": (25, ramp),
    }


@pytest.mark.parametrize("layout", ["packed", "sparse", "timed", "repeated", "files"])
def test_the_vest_s_counts_get_their_scales_and_rates(read, saved, tmp_path, layout):
    columns, cells = vest_columns(), {}
    for name, (rate_hz, counts) in columns.items():
        stride = 1 if layout in ("packed", "files") else 250 // rate_hz
        filler = (lambda count: count) if layout == "repeated" else (lambda _: "")
        cells[name] = [x for count in counts for x in [count, *[filler(count)] * (stride - 1)]]
    if layout == "timed":
        cells["time_s"] = list(np.arange(6300) / 250)
    for names in [[name] for name in cells] if layout == "files" else [list(cells)]:
        length = max(len(cells[name]) for name in names)
        fill = {n: cells[n][-1] if layout == "repeated" else "" for n in names}
        rows = zip(
            *([n, *cells[n], *[fill[n]] * (length - len(cells[n]))] for n in names), strict=True
        )
        saved(f"{names[0]}.csv", "\n".join(",".join(map(str, row)) for row in rows))
    source, signals = read(tmp_path)
    assert source.format == "Vest table"
    assert signals["ecg"].stream.rate_hz == 250
    assert_allclose(signals["ecg"].values, columns["ECG Value"][1] * 0.8)
    for name, expected in {
        "acc": np.array([250, 251, 252]) * 0.97e-3,
        "quat": np.array([0, 250, 500, 750]) / 2**14,
        "resp": 250 * 0.8,
    }.items():
        assert_allclose(signals[name].between(9.999, 11).values[0], expected)
    assert_allclose(signals["rr"].values, BEATS * 4)
    assert_allclose(signals["rr"].times_s, np.cumsum(BEATS) / 250 + 0.1, atol=0.101)


def test_vest_intervals_with_a_row_for_each_beat_follow_on(read, saved):
    rr = read(saved("a.csv", "ECGRR Value\n200\n210\n190\n205\n"))[1]["rr"]
    assert_allclose(rr.times_s, [0.8, 1.64, 2.4, 3.22])


def test_two_people_s_vest_tables_stay_apart(saved, tmp_path):
    for name in "a", "b":
        saved(f"{name}.csv", "ECG Value\n1\n2\n")
    assert len(group_recordings([tmp_path])[0]) == 2


def opensignals(devices, rows):
    common = {"sampling rate": 100, "date": "2020-1-2", "time": "3:4:5.60"}
    header = json.dumps({str(i): common | device for i, device in enumerate(devices)})
    body = "".join("\t".join(map(str, row)) + "\t\n" for row in rows)
    return f"# OpenSignals Text File Format\n# {header}\n# EndOfHeader\n{body}"


def test_opensignals_with_two_devices_and_lost_samples(read, saved, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_SAMPLES", 40)
    hub = {"device": "biosignalsplux", "position": 1, "sensor": ["EDA", "TEMP"]}
    hub |= {"column": ["nSeq", "CH1", "CH2"], "resolution": [16, 16]}
    board = {"device": "bitalino_rev", "position": 0, "sensor": ["ECGBIT"]}
    board |= {"column": ["nSeq", "A1"], "resolution": [4, 10]}
    places = np.r_[:14, 19:40]
    rows = [(p % 16, 768, (65530 + i) % 2**16, 2**14, 2**15) for i, p in enumerate(places)]
    signals = read(saved("a.txt", opensignals([hub, board], rows)))[1]
    assert_allclose(signals["ecg"].times_s, places / 100)
    assert signals["eda"].gaps() == []
    values = [signals[name].values[0] for name in ("ecg", "eda", "temp")]
    assert values == pytest.approx([0.75, 6.25, 25], abs=0.01)  # the thermistor has 10 kΩ at 25 °C


def test_opensignals_values_that_are_converted_already_stay(read, saved):
    hub = HUB | {"convertedValues": 1}
    ecg = read(saved("a.txt", opensignals([hub], [(0, 0.25), (1, -0.5)])))[1]["ecg"]
    assert (ecg.values.tolist(), ecg.stream.unit) == ([0.25, -0.5], "mV")


def polar(header, rows, start=datetime(2026, 3, 1, 10)):
    stamped = (
        [(start + timedelta(seconds=time_s)).isoformat(timespec="milliseconds"), *cells]
        for time_s, *cells in rows
    )
    return f"Phone timestamp;{header}\n" + "".join(";".join(map(str, r)) + "\n" for r in stamped)


def test_a_polar_strap_s_files_with_a_reset_clock_and_lost_beats(read, saved, tmp_path):
    times_s = np.r_[:260, 1300:1560] / 130
    sensor_ns = np.where(times_s < 5, 599616050941733632, 0) + (times_s * 1e9).astype(int)
    ecg = [(1 + t, ns, 0.0, i) for i, (t, ns) in enumerate(zip(times_s, sensor_ns, strict=True))]
    saved("ECG.txt", polar("sensor timestamp [ns];timestamp [ms];ecg [uV]", ecg))
    for name, unit in ("GYRO", "dps"), ("MAGN", "G"):
        header = "sensor timestamp [ns];" + ";".join(f"{axis} [{unit}]" for axis in "XYZ")
        saved(
            f"{name}.txt", polar(header, [(i / 50, i * 20_000_000, "0,5", 2, 3) for i in range(99)])
        )
    beats_s = np.r_[:30, 45:75] * 0.8
    saved("RR.txt", polar("RR-interval [ms]", [(np.ceil(t), 800) for t in beats_s]))
    source, signals = read(tmp_path)
    units = {name: stream.unit for name, stream in source.streams.items()}
    assert units == {"ecg": "µV", "rr": "ms", "gyro": "°/s", "mag": "gauss"}
    assert signals["ecg"].stream.rate_hz == 130
    assert_allclose(signals["ecg"].times_s, 1 + times_s, atol=0.002)
    assert signals["gyro"].values[0].tolist() == [0.5, 2, 3]
    assert_allclose(signals["rr"].times_s, beats_s, atol=1)
    assert len(signals["rr"].gaps()) == 1


def test_polar_files_part_by_sitting_and_by_wearer(saved, tmp_path):
    def heart_rate(name, hour):
        rows = [(0, 60), (600, 61)]
        return saved(f"Polar_{name}_HR.txt", polar("HR [bpm]", rows, datetime(2026, 3, 1, hour)))

    together = heart_rate("H10_AAAAAAAA_1", 9), heart_rate("Sense_BBBBBBBB_1", 9)
    apart = heart_rate("H10_AAAAAAAA_2", 11), heart_rate("H10_CCCCCCCC_2", 11)
    assert group_recordings([tmp_path])[0] == [together, apart[:1], apart[1:]]


def xdf(*streams):
    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    content = b"XDF:" + chunk(1, b"<info><version>1.0</version></info>")
    for number, (kind, rate_hz, times_s, rows) in enumerate(streams):
        facts = {"name": kind, "type": kind, "channel_count": len(rows[0])}
        facts |= {"nominal_srate": rate_hz, "channel_format": "float32"}
        info = "".join(f"<{tag}>{fact}</{tag}>" for tag, fact in facts.items())
        samples = b"".join(
            struct.pack(f"<Bd{len(row)}f", 8, t, *row) for t, row in zip(times_s, rows, strict=True)
        )
        content += chunk(2, struct.pack("<I", number) + f"<info>{info}</info>".encode())
        content += chunk(3, struct.pack("<IBI", number, 4, len(rows)) + samples)
    return content


def test_xdf_streams_are_known_by_their_type_and_a_loss_stays_a_gap(read, saved):
    times_s = np.r_[:300, 500:800] / 100
    content = xdf(
        ("ECG", 100, 50 + times_s, times_s[:, np.newaxis]),
        ("Accelerometer", 10, [51, 51.1], [[1, 2, 3]] * 2),
        ("RR", 0, [52, 52.75], [[0.5], [0.75]]),
    )
    source, signals = read(saved("a.xdf", content))
    assert_allclose(signals["ecg"].gaps(), [(3, 5)])
    assert_array_equal(signals["acc"].values, [[1, 2, 3]] * 2)
    assert signals["rr"].values.tolist() == [500, 750]
    assert "cut short" in source.notes[0]  # it has no footers


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", "ECG Value;RespPiezo Value\n2.000;1\n2.001;\n", "not a whole count"),
        ("a.txt", opensignals([HUB], [(0, "32,452"), (1, "32,394")]), "not a whole count"),
        ("a.csv", "timestamp,eda\n46095.416667,1\n46095.416678,2\n", "days as Excel counts"),
        ("EDA.csv", "20/02/2013 17:55\n4\n0.5\n", "not a Unix time or a date"),
        ("EDA.csv", "1.64E+09\n4\n0.5\n", "not a Unix time or a date"),
    ],
)
def test_what_a_spreadsheet_spoilt_is_named(read, saved, name, content, words):
    with pytest.raises(StresslabError, match=words):
        read(saved(name, content))


@pytest.mark.parametrize(
    ("name", "content", "channel", "values"),
    [
        ("a.csv", "ECG Value,RespPiezo Value\n-,counts\n5,1\n10,\n", "ecg", [4, 8]),
        ("a.csv", "ECG Value (mV)\n0.5\n1.5\n", "ecg", [0.5, 1.5]),
        ("EDA.csv", "sep=;\nVisit 1\n1644227574,00\n4,00\n0,5\n1,25\n", "eda", [0.5, 1.25]),
        ("a.txt", polar("RR-interval [ms];Remarks", [(0, "1.024", "ok")]), "rr", [1024]),
    ],
)
def test_a_device_s_file_that_was_saved_again_reads_alike(
    read, saved, name, content, channel, values
):
    signal = read(saved(name, content))[1][channel]
    assert (signal.times_s[0], signal.values.tolist()) == (0, values)
