import shutil

import edfio
import numpy as np
import pytest

from study.errors import StresslabError
from study.formats import open_recording
from study.formats.channels import Label


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ECG ECG", ("ecg", "")),
        ("MLII", ("ecg", "")),
        ("ECG quality Value", None),
        ("hand GSR", ("eda", "")),
        ("AccX Value", ("acc", "x")),
        ("Q0", ("quat", "w")),
        ("Heart rate (bpm)", ("hr", "")),
        ("EEG Fp1", None),
    ],
)
def test_labels_become_standard_channels(text, expected):
    assert Label.parse(text).channel_and_axis() == expected


def test_an_edf_keeps_each_signal_s_rate_and_unit(tmp_path):
    ecg = edfio.EdfSignal(np.sin(np.arange(1000)), 200, label="EKG", physical_dimension="uV")
    others = [edfio.EdfSignal(np.arange(50.0), 10, label=name) for name in ("Resp", "EEG Cz")]
    edfio.Edf([*others, ecg]).write(tmp_path / "A.EDF")
    recording = open_recording(tmp_path / "A.EDF")
    assert {name: s.rate_hz for name, s in recording.streams().items()} == {"resp": 10, "ecg": 200}
    assert recording.streams()["ecg"].unit == "µV"
    assert recording.read("ecg").values == pytest.approx(np.sin(np.arange(1000)), abs=1e-4)


def test_a_cut_off_edf_gives_what_it_holds_and_says_so(shared, tmp_path):
    content = (shared / "data/ecg-subtraction/e00.edf").read_bytes()
    (tmp_path / "cut.edf").write_bytes(content[: 512 + 10_300])
    recording = open_recording(tmp_path / "cut.edf")
    assert recording.end_s() == pytest.approx(10)
    assert recording.warnings()


def test_a_wfdb_record_keeps_its_signals_different_rates(shared):
    streams = open_recording(shared / "data/driving/drive17b").streams()
    assert (streams["ecg"].rate_hz, streams["resp"].rate_hz) == (496, 31)


def test_a_wfdb_header_alone_names_the_missing_file(shared, tmp_path):
    shutil.copy(shared / "data/ecg-beats/100.hea", tmp_path)
    with pytest.raises(StresslabError, match=r"100\.dat is missing"):
        open_recording(tmp_path / "100.hea")


@pytest.mark.parametrize(
    "name", ["a.edf", "a.hea", "a.csv.gz", "a.xdf", "a.acq", "a.zip", "a.xlsx", "a.xyz"]
)
@pytest.mark.parametrize("content", [b"", b"rubbish " * 200, bytes(range(256)) * 9])
def test_rubbish_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(StresslabError, match=name):
        open_recording(tmp_path / name)
