"""Other tools' real files, read as their own libraries read them."""

import struct

import crowsetta
import numpy as np
import pandas as pd
import pympi
import pytest
from discover_utils.data.handler.file_handler import FileHandler
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

from study.errors import StresslabError
from study.exchange import ANNOTATION_SUFFIXES, read_tiers

CONTINUOUS = """<annotation ssi-v="3"><info ftype="{}" size="3"/><meta annotator="A & B"/>
<scheme name="stress" type="CONTINUOUS" sr="25" min="0" max="1"/></annotation>"""


@pytest.fixture
def files(shared):
    return shared / "data/annotation-files"


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_every_sample_opens(files):
    paths = [path for path in files.rglob("*.*") if "audformat" not in path.parts]
    assert len(paths) == 32
    for path in paths:
        tiers = read_tiers(path)
        sizes = [len(t.labels) if hasattr(t, "labels") else len(t.trace.values) - 1 for t in tiers]
        assert any(sizes) == ("real-scheme-only" not in path.parts), path


def test_textgrids_agree_with_praatio(files):
    for path in (files / "textgrid").iterdir():
        theirs = textgrid.openTextgrid(str(path), False, "silence", "rename").tiers
        for ours, their in zip(read_tiers(path), theirs, strict=True):
            expected = [(entry[0], entry[-2], entry[-1]) for entry in their.entries]
            assert [(x.start_s, x.end_s, x.text.strip()) for x in ours.labels] == expected


@pytest.mark.filterwarnings("ignore:Parsing unknown version")
def test_elan_agrees_with_pympi(files):
    theirs = pympi.Eaf(path := files / "elan/sample_2.8.eaf")
    ours = {tier.name: tier for tier in read_tiers(path)}
    assert list(ours) == list(theirs.get_tier_names())
    for name in ("text", "gestures", "words-symsub"):
        found = [
            (round(1000 * x.start_s), round(1000 * x.end_s), x.text) for x in ours[name].labels
        ]
        assert found == [row[:3] for row in theirs.get_annotation_data_for_tier(name)]
    unaligned = ours["words-timesub"].labels
    assert all(x.start_s < x.end_s for x in unaligned)


def test_nova_agrees_with_its_makers_library(files):
    for name in ("continuous_ascii", "continuous_binary"):
        path = files / f"nova/written-by-discover-utils/{name}.annotation"
        (tier,) = read_tiers(path)
        assert tier.trace.values[:-1] == pytest.approx(FileHandler().load(path).data["score"])
        assert (tier.ends, tier.trace.times_s[-1]) == ((0, 1), pytest.approx(60))
    theirs = FileHandler().load(path := files / "nova/real-discrete/speech.annotation").data
    ours = read_tiers(path)[0].labels
    assert [x.start_s for x in ours] == pytest.approx(theirs["from"] / 1000, abs=0.0011)
    assert [x.speaker for x in ours] == [("positive", "negative")[i] for i in theirs["id"]]


def test_audacity_agrees_with_crowsetta(files):
    theirs = crowsetta.formats.bbox.AudBBox.from_file(
        path := files / "audacity/spinetail_extended.txt"
    )
    expected = [(box.onset, box.offset, box.label) for box in theirs.to_bbox()]
    assert [x[:3] for x in read_tiers(path)[0].labels] == expected


def test_carma_stamps_the_end_of_each_second(files):
    for name, read in (("2F10_08_AP.csv", pd.read_csv), ("2F10_08_LG.xlsx", pd.read_excel)):
        (tier,) = read_tiers(path := files / "carma" / name)
        table = read(path)
        assert tier.trace.at(table.Second.to_numpy() - 0.5) == pytest.approx(table.Rating)
        assert (tier.media, tier.ends) == ("2F10_08", (-100, 100))


def test_current_carma(tmp_path):
    rows = """"media_open; play","0; 1"
"Multimedia File","call 7.wav"
"Lower Label","calm"
"Upper Label","tense"
"Minimum Value",-100
"Maximum Value",100
"Number of Steps",9
"Second","Rating"
"%%%%%%","%%%%%%"
0.5,10
1,NaN
1.5,-30
"""
    (tier,) = read_tiers(written(tmp_path / "a.csv", rows))
    assert (tier.media, tier.ends, tier.end_labels) == ("call 7", (-100, 100), ("calm", "tense"))
    np.testing.assert_equal(tier.trace.at(np.array([0, 0.7, 1.4, 1.6])), [10, np.nan, -30, np.nan])


@pytest.mark.parametrize(
    "text",
    [
        "0;0.1;1\r\n0.04;NaN;1\r\n0.08000001;3E-01;1\r\n",  # NOVA's
        "time_s,value\n0,0.1\n0.04,\n0.08,0.3\n",
        "\ufeffRatings, day 1\n\nTime (ms);RATING\n0;0,1\n\n40;n/a\n80;0,3\n;\n",
        "frame,time,Ana,Remarks\n,ms,,\n1,0,0.1,\n2,40,,coughed\n3,80,0.3,\nMean,,0.2,\n",
        ",Time(sec),Data\n0,0,0.1\n1,0.04,NaN\n2,0.08,0.3\n",
        "time\tscore\n00:00:00.00\t0.1\n00:00:00.04\t\n00:00:00.08\t0.3\n".encode("utf-16"),
    ],
)
def test_a_trace_however_it_was_saved(tmp_path, text):
    (tier,) = read_tiers(written(tmp_path / "a.CSV", text))
    np.testing.assert_equal(tier.trace.all_frames(), [0.1, np.nan, 0.3])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "1.5;2.25;Ana Roig;1\n"),
        ("a.csv", "start,end,speaker\n0:01.5,00:02.25,Ana Roig\n"),
        ("a.csv", "1.5\t2.25\tAna Roig\n"),
        ("a.csv", "Speaker;End [s];START_S\nAna Roig;2,25;1,5\n"),
        ("a.txt", "My labels\r\n\r\n1,5\t2,25\tAna Roig\r\n\\\t100\t200\r\n"),
    ],
)
def test_labels_however_they_were_saved(tmp_path, name, text):
    assert [x[:3] for x in read_tiers(written(tmp_path / name, text))[0].labels] == [
        (1.5, 2.25, "Ana Roig")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_names_keep_their_letters(tmp_path, encoding):
    for name in [
        "Tuë Lôgé-Niçmîfü",
        "É",
        "João",
        "Søren",
        *["Иван", "张伟", "Rivo ✅"] * (encoding != "cp1252"),
    ]:
        path = written(tmp_path / "a.txt", f"1\t2\t{name}\n".encode(encoding))
        assert read_tiers(path)[0].labels[0].speaker == name


def test_a_nova_header_without_its_rows_names_the_missing_file(tmp_path):
    """https://github.com/hcmlab/nova/issues/150"""
    header = written(tmp_path / "x.annotation", CONTINUOUS.format("ASCII"))
    rows = written(tmp_path / "x.annotation~", "0.1;1\r\nNaN;0\r\n0.25;1\r\n")
    for either in (header, rows):
        (tier,) = read_tiers(either)
        np.testing.assert_equal(tier.trace.all_frames(), [0.1, np.nan, 0.25])
        assert tier.rater == "A & B"
    rows.unlink()
    with pytest.raises(StresslabError, match=r"x\.annotation~, which is missing"):
        read_tiers(header)


def test_nova_free_text_with_semicolons_and_accents(tmp_path):
    header = '<annotation><info ftype="{}" size="2"/><scheme name="words"/></annotation>'
    packed = [
        struct.pack("<ddI", 1, 2, len(t)) + t.encode() + struct.pack("<f", 1)
        for t in ("sí; ya", "no")
    ]
    for kind, rows in (
        ("ASCII", "1;2;sí; ya;1;color=#FF000000\n1;2;no;1\n"),
        ("BINARY", b"".join(packed)),
    ):
        written(tmp_path / "x.annotation~", rows)
        (tier,) = read_tiers(written(tmp_path / "x.annotation", header.format(kind)))
        assert [label.text for label in tier.labels] == ["sí; ya", "no"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "time_s,value\n0,1\n1,high\n", 'line 3, "high" in value is not a number'),
        ("a.csv", "time_s,value\n1,1\n0,2\n", "line 3, time runs backwards"),
        ("a.csv", "time,value\n0,1\n40,2\n", "rename it time_s or time_ms"),
        ("a.csv", "time_s,value\n0,0,5\n", "more cells than headings"),
        ("a.csv", "time_s,Ana,score\n0,1,2\n", "either score or Ana"),
        ("a.csv", "start_s,end_s\n5,3\n", "ends earlier"),
        ("a.csv", "time_s,value\n1700000000,1\n", "within 24 hours"),
        ("a.rttm", "SPEAKER a 1 0 x <NA> <NA> b\n", 'line 1, "x" stands where a number'),
        ("a.txt", "1\t2\ta\nsome notes\n", "line 2, there is no Audacity label"),
        ("a.txt", "n/a\t2\ta\n3\t4\tb\n", "line 1, there is no Audacity label"),
        ("a.eaf", '<!DOCTYPE a [<!ENTITY b "c">]><ANNOTATION_DOCUMENT/>', "DOCTYPE"),
        ("a.TextGrid", '"ooTextFile"\n"TextGrid"\n0 1 <exists> 99999999999', "ends before"),
        ("a.xlsx", "not a workbook", "no Excel workbook"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(StresslabError, match=cause):
        read_tiers(written(tmp_path / name, text))


@pytest.mark.parametrize("suffix", [s for s in ANNOTATION_SUFFIXES if s != ".tsv"])
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(
    shared, tmp_path_factory, suffix, data
):
    samples = sorted(
        p for p in (shared / "data").glob("[ad]*/**/*.*") if p.suffix.lower() == suffix
    )
    source, folder = data.draw(st.sampled_from(samples)), tmp_path_factory.mktemp("damaged")
    for partner in source.parent.glob(f"{source.stem}.annotation*"):
        written(folder / partner.name, partner.read_bytes())
    content = bytearray(source.read_bytes()[:20_000])
    for place in data.draw(st.lists(st.integers(0, len(content)), min_size=1, max_size=4)):
        junk = st.sampled_from(
            [b"", b"\n", b";", b",", b'"', b"-", b"e999", b"nan", b"\0", b"\xff"]
        )
        content[place : place + data.draw(st.integers(0, 12))] = data.draw(junk)
    try:
        assert isinstance(read_tiers(written(folder / source.name, bytes(content))), list)
    except StresslabError as error:
        assert source.stem in str(error)
