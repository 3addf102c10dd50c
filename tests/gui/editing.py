"""Building a small protocol in the editor, with the real mouse and keyboard."""

from PySide6.QtWidgets import QApplication

from gui.protocols.captions import choice_words
from tests.clips import write_picture


def editor_of(user):
    user.until(lambda: user.window.page.editor)
    user.focus(user.window)
    return user.window.page.editor


def field(user, key):
    return editor_of(user).page.form.fields[key]


def add_step(user, kind):
    user.click("Add a step")
    user.until(QApplication.activePopupWidget)
    menu = QApplication.activePopupWidget()
    action = next(action for action in menu.actions() if action.text() == choice_words(kind))
    user.click(menu, menu.actionGeometry(action).center())


def pick(user, box, words):
    user.click(box)
    view = box.view()
    user.until(view.isVisible)
    user.type(words)
    user.press("Return")


def choose_step(user, index):
    steps = editor_of(user).tree.list
    user.click(steps.viewport(), steps.visualItemRect(steps.topLevelItem(index)).center())


def build_protocol(user):
    """From the study's overview and back to it. Returns the file of the protocol "Pets".

    Its steps are `timed` (5 s), `picture` (2 s) and `questionnaire`, which is about the picture
    and asks `pet` (Cat or Dog) and then `liking` (1 to 5).
    """
    source = write_picture(user.window.study.folder.parent / "dog.png")
    user.click("Protocols")
    user.click("New protocol")
    user.dialog()
    user.type("Pets")
    user.press("Return")
    editor = editor_of(user)
    choose_step(user, 1)
    user.fill(field(user, "seconds"), "0:05")

    add_step(user, "questionnaire")
    assert user.sees("Question 1 has no text")
    questions = field(user, "questions")
    user.fill(questions.form.fields["name"], "liking\tHow much do you like it?\t5")
    user.click("Add a question")
    user.type("Which animal was it?")
    user.fill(questions.form.fields["name"], "pet")
    pick(user, questions.form.fields["kind"], "Choice")
    user.fill(questions.form.fields["options"], "Cat")
    user.press("Return")
    user.type("Dog")
    user.click("Earlier")

    add_step(user, "picture")
    user.click("Choose…")
    user.dialog()
    user.type(f"{source}")
    user.press("Return")
    user.until_seen("1 file ready")
    user.focus(user.window)
    user.fill(field(user, "seconds"), "2")
    choose_step(user, 3)
    user.press("ctrl+Up")
    user.look_at("61-picture")
    user.press("Down")
    user.click("picture")
    user.look_at("62-questionnaire")

    add_step(user, "cold_water")
    user.fill(field(user, "seconds"), "4:00")
    assert user.sees("“Length” is 4:00; make it at most 3:00") and user.sees("Sickle cell")
    user.look_at("63-cold-water")
    user.click("Remove")
    user.click("Save")
    user.until_seen("Saved in Pets.toml")
    path = editor.draft.path
    user.click("‹ Protocols")
    user.click(f"‹ {user.window.study.name}")
    user.until_seen("New session")
    return path
