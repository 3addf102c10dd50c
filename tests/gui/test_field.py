from functools import partialmethod

import pytest
from PySide6.QtWidgets import QApplication

from gui.field.curves import CurvesScreen
from gui.review.screen import ReviewScreen
from study.consent import PERMISSIONS, new_consent
from study.progress import unwatched
from study.session.corrected import CorrectedSession
from tests.gui.user import PHOTOGRAPHING
from tests.sessions import consenting
from tests.teams import EPOCH_S, Phone, Team, free_port
from workflows.field.demo import demo_players
from workflows.field.watch import Enlistment, Watch
from workflows.pages import Plot, as_text
from workflows.reporting.study_page import study_page
from workflows.sharing import Included


class Windowed(Team):
    def __init__(self, user):
        self.watch, self.real_time = user.window.page.watch, False
        self.until = lambda condition, timeout_s=40: user.until(condition, timeout_s)


@pytest.mark.parametrize("appearance", ["light", "dark"] if PHOTOGRAPHING else ["light"])
def test_a_watch_from_the_first_wearer_to_the_curves(
    open_app, study, shared, monkeypatch, appearance
):
    monkeypatch.setattr(Watch, "__init__", partialmethod(Watch.__init__, real_time=False))
    user = open_app(study, monitors=1, appearance=appearance)
    user.click("Field")
    user.until_seen("Nobody is being watched")
    user.look_at("field-empty")
    screen, team = user.window.page, Windowed(user)

    user.click("Add a wearer")
    dialog = user.dialog()
    user.type("P01")
    user.press("Return")
    user.until_seen("No consent is noted")
    dialog.consent.show_consent(new_consent("1", PERMISSIONS))
    dialog.baseline.setCurrentIndex(1)
    user.look_at("field-wearer", dialog)
    user.press("Return")
    user.until_seen("The link is off")
    dialog = user.dialog()
    user.click("Turn it on")
    user.until_seen("Choose the network")
    assert not screen.watch.link_is_on
    dialog.network.setCurrentIndex(dialog.network.findData("127.0.0.1"))
    user.fill(dialog.port, str(free_port()))
    user.look_at("field-link", dialog)
    user.click("Turn it on")
    user.until_seen("Join as P01")
    first = (dialog := user.dialog()).link
    user.click("Revoke it")
    user.click("Make a new one")
    user.click("Copy the link")
    user.look_at("field-invitation", dialog)
    user.click("Done")
    team.until(lambda: screen.watch.link_is_listening() and screen.watch.wearers[0].monitor)
    phone = Phone(team, screen.watch.wearers[0])
    assert QApplication.clipboard().text() == phone.link != first

    local = Enlistment(consenting("P02"), ["simulated:vest"], baseline_s=60)
    other = screen.watch.conduct(screen.watch.claim(local))
    team.until(lambda: other.monitor)
    for number, parcel in enumerate(demo_players(shared / "data")[0].parcels(EPOCH_S)):
        if parcel.due_s > 100:
            break
        team.go_to(max(parcel.due_s, phone.wearer.now_s))
        assert phone.put(number, parcel.kind, parcel.body, query=parcel.query)[0] == 201
    phone.put(999, "rating", {"stress": 35})
    tile = screen.tiles[phone.wearer]
    team.until(lambda: tile.report.text() == "◆ 35" and tile.score.text().isdigit())
    team.until(lambda: user.sees("From body and voice") and user.sees("simulated"))
    assert 60 < int(tile.heart.text().split()[1]) < 100 and not screen.banner.isVisible()
    user.click(tile)
    user.until_seen("Predicted stress (replay)")
    user.fill(screen.console.note, "<b>Went inside</b>")
    user.press("Return")
    user.look_at("field-console")
    user.click("‹ The team")

    team.go_to(120)
    user.until_seen("Silent: P01 for 0:20")
    user.look_at("field-team")
    user.window.close()
    assert user.dialog() and user.sees("Nothing is arriving from P01")
    user.click("Cancel")
    user.click("End the watch")
    user.dialog()
    user.click("End it")
    team.until(lambda: isinstance(user.window.page, CurvesScreen) and user.sees("P02"))
    assert user.sees("2 wearers") and not screen.watch.link_is_listening()
    user.look_at("field-curves")
    user.click(user.texts(user.window.page.grid.cells[0])["Review"])
    user.until(lambda: isinstance(user.window.page, ReviewScreen))
    user.until_seen("<b>Went inside</b>")
    user.click("‹ The watch")
    user.click("‹ Pilot study")
    user.click("Field")
    user.until_seen("Earlier watches")
    user.look_at("field-earlier")
    user.click("Show the curves")
    user.until_seen("2 wearers")
    assert user.clipped == {}

    with CorrectedSession(phone.path) as session:
        assert session.finished and [s.stress for s in session.steps() if s.ratings] == [35]
    blocks, *_ = study_page(study, Included(), unwatched)
    assert "2 voice messages and 1 rating" in as_text(blocks)
    assert [b.png()[1:4] for b in blocks if isinstance(b, Plot)] == [b"PNG"]
