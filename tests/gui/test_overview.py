import pytest

from gui.overview.check import ManipulationCheck
from gui.overview.sessions import SessionsTable
from study.participant import Participant
from tests.gui.user import PHOTOGRAPHING
from tests.rigs.jobs import jobs_apart
from tests.studies import change_person, stressed_people, stressed_visit, work_out

LOOKS = [((1366, 768), "light"), *[((1920, 1080), "dark")] * bool(PHOTOGRAPHING)]


def cells(rows, row):
    model = rows.model()
    return [model.index(row, column).data() for column in range(model.columnCount())]


@pytest.mark.parametrize(("size", "appearance"), LOOKS)
def test_the_table_fills_in_and_the_check_is_shown(open_app, study, tmp_path, size, appearance):
    stressed_people(study, title="<b>Maths</b>")
    change_person(study, "P2", excluded="asleep")
    stressed_visit(study, "P5", permissions=["physiology"])
    study.save_participant(Participant(code="P6"))
    study.settings.backup_folder, study.settings.hide_predictions = tmp_path, appearance == "light"
    study.save_settings()
    work_out(study)
    user = open_app(study, monitors=1, size=size, appearance=appearance)
    table = user.window.findChild(SessionsTable)
    user.until(lambda: not table.tasks.busy)
    assert (table.current.participant, len(table.rows.items)) == ("P5", 6)
    assert cells(table.rows, 1)[:2] + cells(table.rows, 1)[-5:] == [
        *("P2", "1", "0", "2 of 2", "–", "▲ None", "Excluded")
    ]
    assert "No session" in cells(table.rows, 4)
    user.until_seen("P5: No voice, listening, training, sharing.")
    user.look_at("overview-sessions")

    assert not user.window.findChild(ManipulationCheck)
    user.click("Manipulation check")
    check = user.window.findChild(ManipulationCheck)
    user.until_seen("4 participants", 30)
    assert cells(check.rows, 0)[1].startswith("▲ Raised:  +47.5 points")
    assert user.sees("Predicted") != study.settings.hide_predictions
    user.look_at("overview-check")
    assert not user.clipped


@pytest.mark.cold_start
def test_work_stops_with_its_screen(open_app, study):
    stressed_visit(study, "P1")
    user = open_app(study, monitors=1)
    user.until(jobs_apart)
    user.window.show_home()
    user.until(lambda: not jobs_apart())
    assert not list(study.folder.rglob("*.figures"))
