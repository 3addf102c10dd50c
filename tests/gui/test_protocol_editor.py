"""Making, mending and translating protocols in the real window."""

import pandas as pd
import pytest
from PySide6.QtWidgets import QApplication

from protocol.definition import SHIPPED, load_protocol
from protocol.prompts import Choice
from study.folder import Setup
from tests.gui.editing import build_protocol, choose_step, editor_of, field
from tests.gui.user import PHOTOGRAPHING
from workflows.export.exporting import export_study
from workflows.protocols.files import create_protocol
from workflows.sharing import Included

pytestmark = pytest.mark.parametrize(
    "appearance", ["light", "dark"] if PHOTOGRAPHING else ["light"]
)


def test_build_a_protocol_run_it_and_export_its_answers(open_app, study, appearance, tmp_path):
    study.settings.setup = Setup(protocol="Pets", sensors=["simulated:vest"], microphone=None)
    user = open_app(study, appearance=appearance)
    rest, picture, asked = load_protocol(build_protocol(user)).steps
    assert (rest.seconds, picture.file, picture.seconds) == (5, "dog.png", 2)
    assert asked.about == ["picture"]
    assert [question.model_dump(exclude_defaults=True) for question in asked.questions] == [
        {
            "kind": "choice",
            "name": "pet",
            "text": "Which animal was it?",
            "options": ["Cat", "Dog"],
        },
        {"kind": "scale", "name": "liking", "text": "How much do you like it?", "points": 5},
    ]

    user.connect()
    user.press("F5")
    while user.engine.step:
        if isinstance(user.display, Choice):
            user.pause(0.42)
            user.press("Right", "Right", "space")
        elif user.engine.prompt.until_s:
            user.wait(1)
        else:
            user.press("F5")
    user.finish()
    assert user.sees("pet: Dog") and user.sees("liking: 2")
    user.look_at("68-answers-in-review")
    export_study(study, tmp_path / "out", "csv", Included(rehearsals=True), jobs=1)
    answers = pd.read_csv(tmp_path / "out" / "answers.csv")[["question", "value", "about"]]
    assert answers.to_numpy().tolist() == [["pet", "Dog", "picture"], ["liking", "2", "picture"]]


def test_mend_preview_translate_and_close_without_loss(open_app, study, appearance):
    path = create_protocol(study, "Films", SHIPPED / "wemac.toml")
    path.write_text(
        path.read_text("utf-8").replace('"fixed"', '"latin_square"\nodrer = 1'), "utf-8"
    )
    user = open_app(study, appearance=appearance)
    user.click("Protocols")
    user.press("ctrl+End")
    user.until_seen("odrer")
    user.look_at("64-protocols")
    user.click("Edit")
    editor = editor_of(user)
    user.click("Remove “odrer”")
    user.until_seen("28 files missing")
    assert user.sees("takes 14 participants")
    user.look_at("65-block")
    choose_step(user, 9)
    user.fill(field(user, "question"), "Well?")
    user.click("Preview")
    user.look_at("69-preview", preview := user.dialog())
    preview.reject()
    user.focus(user.window)
    user.click("Translations")
    dialog = user.dialog()
    user.type("Und?")
    user.press("Return")
    user.look_at("66-translations", dialog)
    user.click("Done")
    user.until(lambda: not QApplication.activeModalWidget())
    user.focus(user.window)
    assert editor.draft.protocol.translations
    user.fill(field(user, "seconds"), "x")
    user.until(lambda: editor.draft.mistake)
    assert not user.window.close()
    user.look_at("67-unsaved", user.dialog())
    user.click("Keep editing")
    user.focus(user.window)
    user.click("Undo")
    assert user.window.close()
    assert load_protocol(path).translations == {"de": {"Well?": "Und?"}}
    assert 'usual_seconds = "{seconds}"' in path.read_text("utf-8")
