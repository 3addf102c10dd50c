import gc
import threading
import weakref
from functools import partial

from gui import garbage
from tests.rigs import wait_for


class Thing:
    pass


def test_parts_last_as_long_as_their_whole_and_then_go_on_another_thread(monkeypatch):
    monkeypatch.setattr(garbage, "_OTHER_HOLDERS_GO_S", 0)
    whole, part, freed_on = Thing(), Thing(), []
    weakref.finalize(part, lambda: freed_on.append(threading.current_thread()))
    garbage.free_gradually([part], whole)
    del part
    assert not freed_on
    del whole
    assert wait_for(lambda: freed_on) != [threading.current_thread()]


def test_old_garbage_goes_after_a_screen_has(open_app, study, monkeypatch, request):
    request.addfinalizer(partial(gc.set_threshold, *gc.get_threshold()))
    monkeypatch.setattr(gc, "freeze", lambda: None)  # it would hide pytest's own objects
    user = open_app(study, monitors=1)
    garbage.collect_between_screens_from_now()
    user.pause(0.5)
    thing = Thing()
    thing.itself, left = thing, weakref.ref(thing)
    gc.collect()  # which makes it old
    del thing
    user.pause(0.5)
    assert left()
    user.window.show_home()
    user.until(lambda: not left())
