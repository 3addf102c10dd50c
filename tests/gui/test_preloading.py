from gui import preloading
from gui.models.screen import ModelsScreen
from gui.overview.screen import OverviewScreen


def test_a_screen_that_is_not_loaded_yet_goes_next_and_is_waited_for(open_app, study, monkeypatch):
    monkeypatch.setattr(preloading, "_unloaded", unloaded := ["pandas", "gui.models.screen"])
    user = open_app(study, monitors=1)
    user.click("Models")
    user.look_at("opening", user.dialog())
    assert unloaded[0] == "gui.models.screen"
    user.click("Cancel")
    user.focus(user.window)
    assert isinstance(user.window.page, OverviewScreen)

    user.click("Models")
    user.dialog()
    user.press("Return")
    del unloaded[0]
    user.until(lambda: isinstance(user.window.page, ModelsScreen))
    assert not user.clipped


def test_cancelling_never_leaves_a_screen_that_has_let_go_of_its_work(open_app, study, monkeypatch):
    monkeypatch.setattr(preloading, "_unloaded", ["gui.models.screen"])
    user = open_app(study, monitors=1)
    user.click("Field")
    user.until_seen("Add a wearer")
    user.press("ctrl+4")
    user.dialog()
    user.press("Escape")
    user.until(lambda: isinstance(user.window.page, OverviewScreen))
