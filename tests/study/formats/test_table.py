import gzip
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from study.errors import StresslabError
from study.formats import delimited, open_recording

ROWS = [(i / 250, round(np.sin(i) * 1.5, 3)) for i in range(20)]
CLEAN = "time_s,ecg\n" + "".join(f"{t:.3f},{v}\n" for t, v in ROWS)
BODY = CLEAN.partition("\n")[2]


def read(content, name="a.csv"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return open_recording(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        "ECG of participant 1\nExported, 3 March\n\n" + CLEAN + ",\n,\n",
        '"Time (s)","ECG [µV]"\n' + BODY,
        "TIME,EKG\ns,mV\n" + BODY,
        "time_ms,Lead II\n" + "".join(f"{1700000000000 + round(1000 * t)},{v}\n" for t, v in ROWS),
        "ecg,note,timestamp\n" + "".join(f"{v},x,01/02/2026 14:05:{t:06.3f}\n" for t, v in ROWS),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(content):
    ecg = read(content).read("ecg")
    assert ecg.stream.rate_hz == pytest.approx(250, rel=1e-4)
    assert ecg.times_s == pytest.approx([t for t, _ in ROWS], abs=1e-6)
    assert ecg.values.tolist() == [v for _, v in ROWS]


@pytest.mark.parametrize(
    "content",
    [
        "rr_ms\n816\n1024\n790\n",
        "RR intervals, visit 1\n\nRR (ms)\n816\n\n1,024\n790\n",
        "ibi_s\n0,816\n1,024\n0,79\n",
        "beat;RR\n1;816\n2;1.024\n3;790\n",
    ],
)
def test_intervals_need_no_time_column(content):
    rr = read(content).read("rr")
    assert rr.values.tolist() == [816, 1024, 790]
    assert rr.times_s == pytest.approx([0.816, 1.84, 2.63])


def test_an_ecg_with_no_rate_is_refused_not_guessed():
    """https://github.com/neuropsychology/NeuroKit/issues/134"""
    with pytest.raises(StresslabError, match="sampling rate is unknown"):
        read("ecg\n0.1\n0.2\n0.3\n")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("time,ecg\n0,1\n4,2\n8,3\n", "rename it time_s or time_ms"),
        ("time_s,ecg\n0,1\n0.1,oops\n", 'line 3, "oops" in ecg is not a number'),
        ("time_s,ecg\n0,1\n0.2,2\n\n0.1,3\n", "line 5, time runs backwards"),
        ("time_s,ecg\n0,1\n,2\n0.2,3\n", "line 3, a row has values but no time"),
        ('time_s,ecg\n0,"1,250"\n0.1,900\n', "decimal or thousands"),
        ("time_s,ecg\n0,0,5\n0,1,7\n", "more cells than headings"),
        ("time_s,ecg\n0,1\n9e9,2\n", "over 31 days"),
        ("time_s,ecg\n", "no rows"),
        ("rr_ms\n800\n-5\n", "not a beat interval"),
        ("name,score\nx,1\n", "no header that Stresslab knows"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(content, words):
    with pytest.raises(StresslabError, match=words):
        read(content)


def test_missing_rows_and_cells_stay_gaps_and_each_channel_keeps_its_rate():
    lines = (
        f"{i / 100},{'' if 20 <= i < 30 else i},{'' if i % 4 else i},0,0,1\n"
        for i in range(100)
        if not 60 <= i < 72
    )
    recording = read("time_s,ecg,resp,acc_x,acc_y,acc_z\n" + "".join(lines))
    assert np.ravel(recording.gaps("ecg")) == pytest.approx([0.2, 0.3, 0.6, 0.72])
    assert recording.streams()["resp"].rate_hz == 25
    assert recording.read("acc").values.shape == (88, 3)


def test_clock_times_go_on_past_midnight():
    recording = read("time,resp\n23:59:59.5,1\n00:00:00.0,2\n00:00:00.5,3\n")
    assert recording.read("resp").times_s.tolist() == [0, 0.5, 1]


def test_a_table_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(delimited, "LARGEST_TABLE_BYTES", 10_000)
    with pytest.raises(StresslabError, match="split it"):
        read(gzip.compress((CLEAN * 100).encode()), "a.csv.gz")


@given(
    st.sampled_from([15.5, 100, 130, 256, 360, 512, 750]), st.integers(2, 6), st.integers(0, 10**6)
)
def test_rounded_times_give_the_true_rate_and_no_false_gap(rate_hz, decimals, start_s):
    decimals = max(decimals, 3 if rate_hz > 100 else 2)
    lines = (f"{start_s + i / rate_hz:.{decimals}f},{i}\n" for i in range(1500))
    recording = read("time_s,ecg\n" + "".join(lines))
    assert recording.streams()["ecg"].rate_hz == pytest.approx(rate_hz, rel=1e-3)
    assert recording.gaps("ecg") == []


CELLS = st.sampled_from(
    ["", "1", "0.5", "2,5", "-3", "nan", "inf", "1e999", "x", '"', "12:00:01", "\0", "True"]
)


@given(
    st.sampled_from(["time_s,ecg", "rr_ms", "time;rr;acc_x;acc_y", "Time\tECG\tresp"]),
    st.lists(st.lists(CELLS, max_size=4), max_size=6),
    st.sampled_from(",;\t"),
)
def test_any_cells_give_ordered_finite_signals_or_a_sentence(header, rows, separator):
    with suppress(StresslabError):
        recording = read("\n".join([header, *(separator.join(row) for row in rows)]))
        for name in recording.streams():
            signal = recording.read(name)
            assert np.isfinite(signal.values).all() and np.isfinite(signal.times_s).all()
            assert (np.diff(signal.times_s) >= 0).all()
