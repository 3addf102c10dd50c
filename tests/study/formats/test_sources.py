import gzip
import zipfile
from datetime import datetime, timedelta

import edfio
import numpy as np
import openpyxl
import pyedflib
import pytest
import wfdb
from numpy.testing import assert_allclose, assert_array_equal

from study import formats
from study.errors import StresslabError
from study.formats import archive, delimited, edf, group_recordings, open_recording, open_source
from study.formats.source import Column, NeedsOverrideError, NotARecordingError, Override


def table(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


TIMED = table(
    "time_s,II,Belt (Volts),code,remark", ((i / 10, i, -i, "", "fine") for i in range(50))
)


def test_unknown_columns_are_kept_for_import_and_skipped_for_scoring(read, saved):
    path = saved("a.csv", TIMED.replace("1.3,13,-13,", "1.3,13,-13,7").replace("-40,", "-40,9"))
    source, signals = read(path)
    assert source.columns == [
        Column("II", "ecg", "", 10),
        Column("Belt (Volts)", "other", "V", 10),
        Column("code", "other", "", None),
    ]
    assert signals["other@code"].times_s.tolist() == [1.3, 4]
    assert "remark" in source.notes[0]
    assert list(open_recording(path).streams()) == ["ecg"]


def test_a_channel_or_unit_only_renames_and_a_rate_retimes(read, saved):
    wishes = {"ii": Override("ignore"), "BELT (volts)": Override("resp", "MV", 20)}
    _, signals = read(saved("a.csv", TIMED), **wishes)
    assert list(signals) == ["resp"] and signals["resp"].stream.unit == "mV"
    assert_allclose(signals["resp"].times_s, np.arange(50) / 20)
    assert_array_equal(signals["resp"].values, -np.arange(50))


@pytest.mark.parametrize(
    ("wish", "words"),
    [
        (Override("brain"), "cannot be called"),
        (Override(rate_hz=0), "cannot have a rate"),
        (Override(rate_hz=float("nan")), "cannot have a rate"),
    ],
)
def test_an_impossible_correction_is_refused(saved, wish, words):
    with pytest.raises(StresslabError, match=words):
        open_source([saved("a.csv", TIMED)], {"II": wish})


def test_a_table_with_no_times_waits_for_its_rate_and_keeps_missing_samples_as_gaps(read, saved):
    path = saved("a.csv", "My ECG\n\necg\n1\n2\n\nNaN\n4\n")
    with pytest.raises(NeedsOverrideError, match="sampling rate is unknown") as refusal:
        open_source([path])
    assert refusal.value.columns == [Column("ecg", "ecg", "", None)]
    assert read(path, **{"": Override(rate_hz=2)})[1]["ecg"].times_s.tolist() == [0, 0.5, 1.5]


@pytest.mark.parametrize("content", ["5,6\n7,8\n9,10\n", "5 6\n7 8\n9 10\n"])
def test_a_table_with_no_header_waits_for_its_names(read, saved, content):
    with pytest.raises(NeedsOverrideError) as refusal:
        open_source([path := saved("a.txt", content)])
    key = refusal.value.columns[1].key
    signals = read(path, **{key: Override("ecg"), "": Override(rate_hz=100)})[1]
    assert signals["ecg"].values.tolist() == [6, 8, 10]


def test_ratings_and_prose_are_told_from_recordings(saved):
    with pytest.raises(NeedsOverrideError, match="stresslab ratings import"):
        open_source([saved("a.csv", "ECG study\ntime_s,ann1\n0,1\n1,2\n")])
    with pytest.raises(NotARecordingError):
        open_source([saved("notes.txt", "Notes\nThe ECG was noisy, so\nI moved a lead.\nDone.\n")])


@pytest.mark.parametrize(
    ("day", "started_at"),
    [("2026-02-01T", datetime(2026, 2, 1, 14, 5, 9).astimezone()), ("01/02/2026 ", None)],
)
def test_only_an_unambiguous_date_gives_the_start(saved, day, started_at):
    path = saved("a.csv", table("time,resp", ((f"{day}14:05:{9 + i:02}", i) for i in range(5))))
    assert open_source([path]).started_at == started_at


def test_unix_milliseconds_need_no_unit(read, saved):
    path = saved("a.csv", table("Timestamp,ecg", ((1700000000000 + 4 * i, i) for i in range(9))))
    assert read(path)[1]["ecg"].stream.rate_hz == 250


def test_a_workbook_reads_like_a_table(read, saved, tmp_path):
    book, start = openpyxl.Workbook(), datetime(2026, 2, 1, 14, 5, 9)
    rows = [[start + timedelta(seconds=i / 4), i + 0.125] for i in range(20)]
    for row in [["Visit 1"], [], ["Time", "EDA (US)"], *rows]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    source, signals = read(tmp_path / "a.xlsx")
    assert source.columns == [Column("EDA (US)", "eda", "µS", 4)]
    assert source.started_at == start.astimezone()
    assert_array_equal(signals["eda"].values, np.arange(20) + 0.125)
    with pytest.raises(StresslabError, match=r"save it as \.xlsx"):
        open_source([saved("a.xls", b"\xd0\xcf\x11\xe0")])


@pytest.mark.parametrize("seed", range(8))
def test_a_table_in_batches_reads_as_it_does_whole(read, saved, monkeypatch, seed):
    dice = np.random.default_rng(seed)
    rate_hz = [250, 360, 512, 15.5][seed % 4]
    places = np.arange(9000)
    for first in dice.integers(10, 8900, 3):
        places = places[(places < first) | (places > first + 40)]
    times_s = np.round(86390 + places / rate_hz, 3)
    clock = [f"{t // 3600 % 24:02.0f}:{t // 60 % 60:02.0f}:{t % 60:06.3f}" for t in times_s]
    resp = [place if place > 4000 else "" for place in places]  # put on late
    rows = zip(clock if seed < 4 else times_s, places, resp, strict=True)
    path = saved("a.csv", table("time_s,ecg,resp", rows))
    whole = read(path)[1]
    monkeypatch.setattr(delimited, "BATCH_SAMPLES", int(dice.integers(3000, 9000)))
    for name, signal in read(path)[1].items():
        assert signal.stream == whole[name].stream and signal.stream.rate_hz == rate_hz
        assert_array_equal(signal.values, whole[name].values)
        assert_allclose(signal.times_s, whole[name].times_s, atol=1e-9, rtol=0)
        assert_allclose(signal.times_s, signal.values / rate_hz, atol=1e-3, rtol=0)


def test_a_bad_cell_in_a_later_batch_is_named_by_its_line(read, saved, monkeypatch):
    monkeypatch.setattr(delimited, "BATCH_SAMPLES", 50)
    with pytest.raises(StresslabError, match='line 42, "x" in II'):
        read(saved("a.csv", TIMED.replace("4.0,40", "4.0,x")))


def test_limits_on_tables(read, saved, monkeypatch):
    with pytest.raises(StresslabError, match="200,000 characters"):
        read(saved("a.csv.gz", gzip.compress(TIMED.encode() + b"1" * 10**6)))
    monkeypatch.setattr(formats, "MOST_LOADED_SAMPLES", 10)
    with pytest.raises(StresslabError, match="import it into a study"):
        open_recording(saved("a.csv", TIMED))
    monkeypatch.setattr(delimited, "LARGEST_TABLE_BYTES", 100)
    with pytest.raises(StresslabError, match="split it"):
        open_source([saved("a.csv", TIMED)])


@pytest.mark.parametrize(
    ("name", "kind", "top"),
    [
        ("a.edf", pyedflib.FILETYPE_EDFPLUS, 2**15 - 1),
        ("a.bdf", pyedflib.FILETYPE_BDFPLUS, 2**23 - 1),
    ],
)
def test_edf_plus_and_bdf_in_batches(read, tmp_path, monkeypatch, name, kind, top):
    monkeypatch.setattr(edf, "BATCH_SAMPLES", 500)
    ranges = {"physical_min": -2, "physical_max": 2, "digital_min": -top, "digital_max": top}
    with pyedflib.EdfWriter(str(tmp_path / name), 1, kind) as file:
        file.setSignalHeader(
            0, {"label": "ECG", "dimension": "mv", "sample_frequency": 100, **ranges}
        )
        file.setPatientName("Ada")
        file.writeAnnotation(7.25, 2, "Größe 1")
        file.writeSamples([np.sin(np.arange(1000.0))])
    source, signals = read(tmp_path / name)
    with pyedflib.EdfReader(str(tmp_path / name)) as file:
        assert_allclose(signals["ecg"].values, file.readSignal(0), atol=1e-12)
    assert next(source.blocks()).samples.dtype.kind == "i"
    assert [(event.time_s, event.details["text"]) for event in source.events] == [(7.25, "Größe 1")]
    assert (source.participant, source.streams["ecg"].unit) == ("", "mV")


def test_the_breaks_in_an_edf_become_gaps(read, saved):
    signal = edfio.EdfSignal(np.arange(30.0), 10, label="ECG")
    content = edfio.Edf([signal], annotations=[]).to_bytes()
    content = content.replace(b"EDF+C", b"EDF+D").replace(b"+2\x14\x14", b"+7\x14\x14")
    assert_allclose(read(saved("a.edf", content))[1]["ecg"].gaps(), [(2, 7)])


def test_wfdb_s_invalid_samples_become_a_gap_and_its_segments_one_record(read, tmp_path):
    values = np.arange(100.0)[:, np.newaxis] / 10
    values[40:50] = np.nan
    for name in "one", "two":
        facts = {"fmt": ["16"], "adc_gain": [10], "baseline": [0], "write_dir": str(tmp_path)}
        wfdb.wrsamp(name, 100, ["mV"], ["II"], values, **facts)
    assert_allclose(read(tmp_path / "one")[1]["ecg"].gaps(), [(0.4, 0.5)])
    (tmp_path / "whole.hea").write_text("whole/2 1 100 200\none 100\ntwo 100\n")
    source, signals = read(tmp_path)
    assert_allclose(signals["ecg"].gaps(), [(0.4, 0.5), (1.4, 1.5)])
    assert len(source.files) == 5


def test_a_folder_is_walked_without_hidden_files_or_links_out_of_it(saved, tmp_path):
    kept = [saved(f"in/{name}", TIMED) for name in ("a.csv", "sub/b.CSV")]
    others = [saved(f"in/{name}", TIMED) for name in ("Labels.CSV", "c.pdf")]
    for name in "in/.d.csv", "in/__MACOSX/a.csv", "in/~$a.xlsx", "out/e.csv":
        saved(name, TIMED)
    (tmp_path / "in/link").symlink_to(tmp_path / "out")
    (tmp_path / "in/link.csv").symlink_to(tmp_path / "out/e.csv")
    assert group_recordings([tmp_path / "in", kept[0]]) == ([(path,) for path in kept], others)
    with pytest.raises(StresslabError, match="holds 2 recordings"):
        open_recording(tmp_path / "in")


E4 = {
    "EDA.csv": "1644227574.0\n4.0\n0.5\n0.25\n",
    "ACC.csv": "1644227574.0, 1644227574.0, 1644227574.0\n32.0, 32.0, 32.0\n0,32,64\n",
    "IBI.csv": "",
    "tags.csv": "1644227575.5\n",
}


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


@pytest.mark.parametrize("inside", [None, "", "S01/day 1/", "../../"])
def test_an_empatica_folder_or_zip_is_one_recording(read, saved, tmp_path, inside):
    if inside is None:
        for name, content in E4.items():
            saved(f"in/S01/{name}", content)
    else:
        members = {inside + name: content for name, content in E4.items()}
        zipped(saved("in/a.zip", ""), members | {"__MACOSX/._EDA.csv": "x"})
    before = set(tmp_path.parent.rglob("EDA.csv"))
    source, signals = read(tmp_path / "in")
    assert signals["eda"].values.tolist() == [0.5, 0.25]
    assert signals["acc"].values.tolist() == [[0, 0.5, 1]]
    assert [event.time_s for event in source.events] == [1.5]
    assert "IBI.csv has no samples" in source.notes[0]
    assert set(tmp_path.parent.rglob("EDA.csv")) == before


def test_a_table_with_an_empatica_s_name_is_still_a_table(saved):
    assert open_source([saved("EDA.csv", "time_s,eda\n0,1\n1,2\n")]).format == "Table"


def test_limits_on_archives(read, tmp_path, monkeypatch):
    with pytest.raises(StresslabError, match="over 1,000 files"):
        read(zipped(tmp_path / "a.zip", dict.fromkeys(map(str, range(1001)), "")))
    with pytest.raises(StresslabError, match="several recordings"):
        read(zipped(tmp_path / "a.zip", {f"{s}/EDA.csv": E4["EDA.csv"] for s in "ab"}))
    with pytest.raises(NotARecordingError):
        read(zipped(tmp_path / "a.zip", {"photo.jpg": ""}))
    content = E4["EDA.csv"] + "1\n" * 50_000
    path = zipped(tmp_path / "a.zip", {"EDA.csv": content})
    monkeypatch.setattr(archive, "LARGEST_ARCHIVE_BYTES", 10_000)
    with pytest.raises(StresslabError, match="split it"):
        open_source([path])
    true_size, false_size = (size.to_bytes(4, "little") for size in (len(content), 5000))
    path.write_bytes(path.read_bytes().replace(true_size, false_size))
    with pytest.raises(StresslabError, match="not a readable zip"):
        read(path)
