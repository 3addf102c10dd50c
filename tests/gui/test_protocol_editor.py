"""Making, mending and translating protocols in the real window."""

import pytest

from protocol.definition import SHIPPED, load_protocol
from tests.gui.editing import build_protocol, choose_step, editor_of, field
from tests.gui.user import PHOTOGRAPHING
from workflows.protocols.files import create_protocol

pytestmark = pytest.mark.parametrize(
    "appearance", ["light", "dark"] if PHOTOGRAPHING else ["light"]
)


def test_build_a_protocol(open_app, study, appearance):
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
    user.dialog().reject()
    user.focus(user.window)
    user.click("Translations")
    dialog = user.dialog()
    user.type("Und?")
    user.press("Return")
    user.look_at("66-translations", dialog)
    user.click("Done")
    user.until(lambda: editor.draft.protocol.translations)
    user.fill(field(user, "seconds"), "x")
    assert not user.window.close()
    user.look_at("67-unsaved", user.dialog())
    user.click("Keep editing")
    user.focus(user.window)
    user.click("Undo")
    assert user.window.close()
    assert load_protocol(path).translations == {"de": {"Well?": "Und?"}}
    assert 'usual_seconds = "{seconds}"' in path.read_text("utf-8")
