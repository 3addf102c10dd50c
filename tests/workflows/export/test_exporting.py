import re
from datetime import date

import pytest

from study.errors import StresslabError
from study.handouts import read_handouts
from study.progress import CancelledError
from tests.sessions import saved_session
from tests.signals import intervals_of
from tests.workflows.export.planted import SECRET, TYPED, every_byte
from workflows.export.exporting import export_study
from workflows.export.formats import FORMATS
from workflows.sharing import Included

DAYS = "2026-03-14", "14-MAR-2026", "14.03.26", "09:26:53", "09.26.53", date.today().isoformat()


def found_in(folder, markers):
    content = every_byte(folder).lower()
    return [marker for marker in markers if marker.lower().encode() in content]


@pytest.mark.parametrize("kind", FORMATS)
def test_nothing_private_goes_unasked(exported, kind):
    assert found_in(exported(kind), [*TYPED, *SECRET, *DAYS]) == []
    voiced = re.search(rb"RIFF....WAVE|mic_?level", every_byte(exported(kind)), re.DOTALL)
    assert bool(voiced) == (kind == "wav")


@pytest.mark.parametrize(
    ("options", "typed"),
    [
        (("bids", "voice", "notes", "dates"), TYPED),
        (("csv", "notes", "dates", "voice_features"), TYPED),
        (("edf", "dates", "notes"), (TYPED[0], TYPED[4])),
    ],
)
def test_what_is_asked_for_goes_but_never_an_address_or_a_path(exported, options, typed):
    assert found_in(exported(*options), [*TYPED, *SECRET]) == list(typed)
    assert found_in(exported(*options), DAYS[:2])


def test_an_export_is_logged_and_says_who_stayed_behind(planted, tmp_path):
    notes = export_study(planted, tmp_path / "out", "EDF", Included(voice=True), jobs=1).notes
    assert "Left out (no consent to sharing): HIDDEN." in notes
    assert "Left out (nothing that EDF+ can hold): S1_visit-1.session." in notes
    assert "EDF+ has no place for voice." in notes
    logged = read_handouts(planted.folder).entries[-1]
    assert (logged.path, logged.people) == (tmp_path / "out", ["P-01", "P01", "P_01"])


def test_a_refused_or_stopped_export_leaves_nothing(study, tmp_path):
    def stop(_share):
        if list(tmp_path.glob(".export-*/*/*")):
            raise CancelledError

    saved_session(study, "P1", intervals_of([800] * 9))
    saved_session(study, "P2", intervals_of([800] * 9))
    (tmp_path / "thesis").write_text("Mine")
    for folder, kind, cause in [
        (tmp_path, "edf", "is not empty"),
        (study.folder / "out", "edf", "inside the study"),
        (tmp_path / "thesis" / "out", "edf", "Nothing can be saved"),
        (tmp_path / "out", "xls", "no format called xls"),
        (tmp_path / "out", "wav", "anything that WAV can hold"),
        (tmp_path / "out", "edf", "Stopped. Nothing was exported"),
    ]:
        with pytest.raises(StresslabError, match=cause):
            export_study(study, folder, kind, Included(), stop if kind == "edf" else print, jobs=1)
    assert sorted(path.name for path in tmp_path.iterdir()) == [study.name, "thesis"]
    assert read_handouts(study.folder).entries == []


def test_the_command_exports_in_other_processes(planted, exported, stresslab, tmp_path):
    run = stresslab("export", planted.folder, tmp_path / "out", "--format", "edf", "--rehearsals")
    assert (run.returncode, run.stdout) == (0, f"{tmp_path / 'out'}\n")
    assert run.stderr.startswith("Exported 4 sessions of 4 participants.")
    assert every_byte(tmp_path / "out") == every_byte(exported("edf"))
