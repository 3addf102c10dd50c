import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from study.errors import StresslabError
from study.events import Event
from study.scores import Score
from study.session.reader import Session
from study.session.schema import Header
from study.session.writer import SessionWriter, create_session
from study.signals import Chunk, DeviceTiming, Stream

STARTED = datetime.fromisoformat("2026-03-04T10:20:30.456+01:00")
ACC = Stream("acc", "test", "g", 25, 0.5, ("x", "y", "z"))


def new_writer(path):
    create_session(path, Header("P01"), STARTED)
    return SessionWriter(path)


def chunk_of(first, count, stamped=False):
    samples = np.arange(3 * first, 3 * (first + count), dtype=np.int32).reshape(count, 3)
    return "acc", Chunk(
        ACC,
        samples,
        first / 25,
        (first + count - 1) / 25,
        0,
        DeviceTiming(0, 7) if stamped else None,
    )


@given(
    commits=st.lists(
        st.lists(
            st.tuples(st.sampled_from([0, 0, 1, 90]), st.integers(1, 200), st.booleans()),
            min_size=1,
            max_size=4,
        ),
        min_size=1,
        max_size=5,
    ),
    window=st.tuples(st.integers(0, 900), st.integers(1, 400)),
)
def test_any_chunks_come_back_whole_with_their_gaps(commits, window):
    with tempfile.TemporaryDirectory() as folder:
        writer, numbers, gaps, position = new_writer(Path(folder) / "a.session"), [], [], 0
        for commit in commits:
            chunks = []
            for skipped, count, stamped in commit:
                gaps += [position / 25, (position + skipped) / 25] * bool(skipped and numbers)
                chunks.append(chunk_of(position + skipped, count, stamped))
                numbers += range(position + skipped, position := position + skipped + count)
            writer.append(chunks)
        writer.close()
        with Session(Path(folder) / "a.session") as session:
            whole = session.read("acc")
            assert whole.values[:, 0].tolist() == [1.5 * number for number in numbers]
            assert whole.times_s == pytest.approx(np.array(numbers) / 25)
            assert np.ravel(session.gaps("acc")) == pytest.approx(gaps)
            first, count = window
            part = session.read("acc", (first - 0.5) / 25, (first + count - 0.5) / 25)
            assert part.values[:, 0].tolist() == [
                1.5 * n for n in numbers if 0 <= n - first < count
            ]


@given(st.lists(st.tuples(st.floats(0, 1e5), st.text(), st.dictionaries(st.text(), st.text()))))
def test_any_event_comes_back_as_it_was(rows):
    events = [Event(time_s, "note", {"text": text, **more}) for time_s, text, more in rows]
    with tempfile.TemporaryDirectory() as folder:
        writer = new_writer(Path(folder) / "a.session")
        writer.append(rows=events)
        writer.close()
        with Session(Path(folder) / "a.session") as session:
            assert session.events() == events


def test_a_reader_follows_the_writer_and_a_later_score_supersedes(tmp_path):
    writer = new_writer(path := tmp_path / "100% #1 é?.session")
    with Session(path) as session:
        assert (session.started_at, session.streams()) == (STARTED, {})
        writer.append([chunk_of(0, 5)], [Score(5, reason="missing signal"), Score(10, 40, 30, 50)])
        assert session.extent("acc") == pytest.approx((0, 0.2))
        writer.append(rows=[Score(5, 60, 50, 70)])
        assert [score.stress for score in session.scores()] == [60, 40]
    writer.close()
    assert [file.name for file in tmp_path.iterdir()] == [path.name]


def test_a_copy_without_its_log_says_so(tmp_path):
    writer = new_writer(tmp_path / "live.session")
    writer.append([chunk_of(0, 5)])
    writer.checkpoint()
    writer.append([chunk_of(5, 5)])
    shutil.copy(tmp_path / "live.session", tmp_path / "copy.session")
    writer.close()
    for _ in range(2):
        with Session(tmp_path / "copy.session") as copy:
            assert len(copy.read("acc")) == 5
            assert "copy.session-wal is not beside it" in copy.warnings()[0]


def test_an_existing_session_is_never_overwritten(tmp_path):
    new_writer(tmp_path / "a.session").close()
    with pytest.raises(FileExistsError):
        new_writer(tmp_path / "a.session")


def test_a_newer_format_is_refused(tmp_path):
    new_writer(path := tmp_path / "a.session").close()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(StresslabError, match="newer Stresslab"):
        Session(path)


@pytest.mark.parametrize("content", [b"", b"not a database, just some text" * 9])
def test_another_kind_of_file_is_named(tmp_path, content):
    (tmp_path / "a.session").write_bytes(content)
    with pytest.raises(StresslabError, match=r"a\.session"):
        Session(tmp_path / "a.session")


@pytest.mark.parametrize("state", ["finished", "being recorded"])
@pytest.mark.parametrize("cut_bytes", [150, 2048, 9000])
def test_a_file_whose_last_record_is_cut_gives_every_whole_one_and_says_so(
    tmp_path, state, cut_bytes
):
    """https://github.com/labstreaminglayer/App-LabRecorder/issues/107"""
    (tmp_path / "copy").mkdir()
    writer = new_writer(tmp_path / "a.session")
    for first in range(0, 5000, 25):
        writer.append([chunk_of(first, 25)])
    if state == "finished":
        writer.close()
    last = "a.session" if state == "finished" else "a.session-wal"
    for name in {"a.session", last}:
        shutil.copy(tmp_path / name, tmp_path / "copy")
    os.truncate(tmp_path / "copy" / last, (tmp_path / last).stat().st_size - cut_bytes)
    with Session(tmp_path / "copy" / "a.session") as session:
        found = session.read("acc").values[:, 0].tolist()
        assert 4000 < len(found) <= 5000 and found == [1.5 * n for n in range(len(found))]
        assert ("cut short" if state == "finished" else "cut off") in session.warnings()[0]
    if state != "finished":
        writer.close()
