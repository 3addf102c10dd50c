import threading
import weakref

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
