"""Everything that a participant can be shown, in every language."""

from dataclasses import dataclass, field
from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtTest import QTest

from gui.participant.answering import CONFIRM_BOX
from gui.participant.canvas import place
from gui.participant.view import ParticipantView
from gui.session import screen
from gui.session.forms import form_for
from protocol.catalogue import language_for
from protocol.definition import load_protocol, protocol_files
from protocol.kinds.cold_water import TAKE_HAND_OUT
from protocol.language import Language
from protocol.prompts import LONGEST_ANSWER, Checklist, Choice, Media, Stimulus, Typing
from protocol.scripted import prompts_of
from tests.gui.user import PHOTOGRAPHING
from tests.protocol.bench import Bench, protocol_of


@dataclass(frozen=True)
class Watched(Language):
    lacking: set = field(default_factory=set)

    def translation_of(self, line):
        if (translation := super().translation_of(line)) is None:
            self.lacking.add(line)
        return translation


def displays(study):
    protocols = [*map(load_protocol, protocol_files(study.protocols_folder).values())]
    protocols.append(
        protocol_of(
            'kind="audio", file="1", dial=true', *['kind="cold_water", starts_at_once=true'] * 2
        )
    )
    found = [prompt.display for protocol in protocols for prompt in prompts_of(protocol)]
    keyed = Bench(shipped="short", keyed=True)
    while not keyed.engine.finished:
        found.append(keyed.prompt.display)
        keyed.people.take_turn()
    (bench := Bench('kind="timed", seconds=5')).engine.emergency()
    found += [
        bench.prompt.display,
        TAKE_HAND_OUT.display,
        screen._PAUSED,
        *screen._NEUTRAL.values(),
    ]
    alike = {
        (d.word, bool(d.keys)) if isinstance(d, Stimulus) else tuple(d.texts()): d
        for d in found
        if not (isinstance(d, Media) and not d.dial) and not "".join(d.texts()).startswith("Step ")
    }
    return list(alike.values())


@pytest.mark.parametrize("code", ["es", "it", "de", *["en"] * bool(PHOTOGRAPHING)])
def test_no_english_is_left_on_any_screen(qtbot, study, code):
    qtbot.addWidget(view := ParticipantView())
    view.resize(1366, 768) if PHOTOGRAPHING else view.resize(320, 180)
    view.language = Watched(
        code, language_for(protocol_of('kind="manikins"'), code, Path()).translations
    )
    view.show()
    for number, display in enumerate(shown := displays(study)):
        view.show_status(
            ("recording", "idle", "muted")[number % 3], ("SIMULATED", "REPLAY")[number % 2]
        )
        view.call_supervisor(number == 0)
        view.show_display(display)
        if view.rating and number % 2:
            view.rating.move_to(2)
        picture = view.grab()
        if PHOTOGRAPHING:
            picture.save(f"{PHOTOGRAPHING}/participant-{code}-{number:03}.png")
    assert len(shown) > 70
    assert code == "en" or view.language.lacking == set()


@pytest.mark.parametrize(
    "display",
    [
        Choice("a", "?", tuple("abcdefghijkl")),
        Choice("a", "?", tuple(range(1, 10)), manikin="arousal"),
    ],
)
def test_a_choice_is_made_by_touch(qtbot, display):
    qtbot.addWidget(view := ParticipantView())
    view.resize(800, 450)
    view.show()
    qtbot.waitExposed(view)
    view.show_display(display)
    finger, answers = QTest.createTouchDevice(), []
    view.answered.connect(answers.append)
    for box in (CONFIRM_BOX, view.rating.boxes[7], CONFIRM_BOX):
        point: QPoint = place(box, QRectF(view.rect())).center().toPoint()
        for move in ("press", "release"):
            touch = QTest.touchEvent(window := view.windowHandle(), finger, False)
            getattr(touch, move)(0, point, window)
            touch.commit()
        qtbot.wait(20)
    assert answers == [display.options[7]]


def test_a_choice_that_is_not_confirmed_outlasts_a_pause_but_not_its_question(qtbot):
    qtbot.addWidget(view := ParticipantView())
    bench = Bench(*['kind="recovery", ratings=["stress"]'] * 2)
    for _ in range(2):
        bench.engine.skip()
        view.show_display(bench.prompt.display)
        assert view.rating.value is None
        view.rating.move_to(30)
        view.show_display(screen._PAUSED)
        view.show_display(bench.prompt.display)
        assert view.rating.value == 30
        bench.engine.skip()


def test_typing_stops_at_its_limit_and_rubbing_out_declines_nothing(qtbot):
    qtbot.addWidget(view := ParticipantView())
    view.show_display(Typing("a", "?"))
    box, answers = view.typing, []
    view.answered.connect(answers.append)
    box.insertPlainText(full := "x" * (LONGEST_ANSWER - 3) + "end")
    for key in (Qt.Key.Key_A, Qt.Key.Key_Left, Qt.Key.Key_B):
        QTest.keyClick(box, key)
    assert box.toPlainText() == box.value == full
    box.selectAll()
    for _ in range(2):
        QTest.keyClick(box, Qt.Key.Key_Delete)
    assert (box.value, answers) == (None, [])
    view.show_display(Typing("b", "?"))
    QTest.keyClick(box, Qt.Key.Key_Delete)
    assert answers == [None]


def test_the_console_has_the_english_beside_a_translated_health_question(qtbot):
    qtbot.addWidget(form := form_for(Checklist(("Gout", "Flu")), Language("es", {"Gout": "Gota"})))
    assert [box.text() for box in form.items] == ["Gota  ·  Gout", "Flu"]
