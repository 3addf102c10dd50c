"""Every annotation screen, in both themes and sizes: nothing is cut off."""

import numpy as np
import pytest
import soundfile

from study.annotation.project import Project
from tests.annotating import rate_like_people, staff
from tests.gui.annotating import begin_rating, dialog, open_annotation
from tests.gui.user import PHOTOGRAPHING
from workflows.annotation.assigning import ask_for_another_rating

LOOKS = [((1366, 768), "light"), ((1920, 1080), "dark")]
LOOKS += [((1366, 768), "dark"), ((1920, 1080), "light")] * bool(PHOTOGRAPHING)


@pytest.mark.parametrize(("size", "appearance"), LOOKS)
def test_every_screen_fits(open_app, study, shared, tmp_path, size, appearance):
    dialogues, project = shared / "data/dialogues", Project(study.folder)
    user = open_app(study, monitors=1, size=size, appearance=appearance)
    user.look_at("overview-with-annotation")
    screen = open_annotation(user)
    user.look_at("prepare-empty")
    for tab in ("3  Assign", "4  Results"):
        user.click(tab)
        user.look_at(f"{tab[3:].lower()}-empty")
    user.click("1  Prepare")

    sides = [soundfile.read(dialogues / f"{name}.flac")[0] for name in ("dev01", "trn04")]
    soundfile.write(tmp_path / "call.wav", np.transpose(sides), 16_000)
    grid = shared / "data/annotation-files/textgrid/mary.TextGrid"
    chosen = [path for path in sorted(dialogues.iterdir()) if path.stem in ("dev00", "trn05")]
    screen.intake.take([*chosen, tmp_path / "call.wav", grid])
    user.look_at("prepare-report", dialog(user))
    user.press("Return")
    user.focus(user.window)
    user.press("Right", "Delete", "Right", "Right", "v", "Right")
    user.look_at("prepare")
    user.press("Down", "Down", "plus")
    user.look_at("prepare-call")
    user.click("2  Guidelines")
    user.look_at("guidelines-form")

    staff(project, "Ana", "Ben", "Cem", "Dora")
    rate_like_people(project)
    staff(project, "Eli")
    ask_for_another_rating(project, {turn.id for turn in project.turns()[:6]})
    user.click("3  Assign")
    user.until_seen("held for review in Prepare: 1")
    screen.page.table.selectRow(4)
    user.look_at("assign")
    user.click("Make a pack")
    user.look_at("pack", dialog(user))
    user.press("Escape")
    user.focus(user.window)
    user.click("4  Results")
    user.until(lambda: screen.page.results)
    user.look_at("results")

    user.click("Annotator mode")
    user.look_at("rate-names")
    user.click("Eli")
    user.look_at("rate-guidelines")
    desk = begin_rating(user).desk
    user.look_at("rate-practice")
    user.click("Skip the practice")
    user.press("space", "7", "Prior", "4")
    user.look_at("rate-rating")
    user.press("f")
    user.look_at("rate-flag")
    user.press("Escape")
    assert desk.progress[0] == 0
    user.window.show_home()
    user.look_at("home-with-annotation")
    assert not user.clipped
