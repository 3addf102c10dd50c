import pytest

from gui.models.screen import ModelsScreen
from processing.learning.model import TrainedModel
from processing.model_set import load_models
from study.documents import write_document
from study.folder import Setup, Study
from tests.answering import watching
from tests.gui.annotating import dialog
from tests.gui.user import PHOTOGRAPHING
from tests.rehearsed import TOML
from tests.rigs.jobs import jobs_apart
from tests.sessions import consenting

LOOKS = [((1366, 768), "light"), *[((1920, 1080), "dark")] * bool(PHOTOGRAPHING)]


def open_models(user):
    user.click("Models")
    user.until(lambda: isinstance(user.window.page, ModelsScreen))
    return user.window.page


@pytest.mark.parametrize(("size", "appearance"), LOOKS)
@pytest.mark.cold_start
def test_train_read_the_report_and_use_the_model(open_app, study, shared, size, appearance):
    user = open_app(study, monitors=1, size=size, appearance=appearance)
    screen = open_models(user)
    user.until_seen("vocal arousal in acted speech")
    user.click("Train")
    user.until_seen("from 0 people", 60)
    user.look_at("models-shipped")
    user.click("Speech networks")
    networks = user.dialog()
    user.click("Download")
    user.until_seen("needs PyTorch")
    user.look_at("models-speech-networks", networks)
    user.click("Close")
    user.focus(user.window)

    user.click("Options")
    dialog(user).offer_labels(shared / "data/ecg-subtraction/labels.csv")
    screen.options.quick.setChecked(not PHOTOGRAPHING)
    user.look_at("models-options", screen.options)
    user.press("Return")
    user.focus(user.window)
    user.click("Train")
    user.until(jobs_apart)
    user.look_at("models-training")
    user.click("Stop")
    user.until_seen("Stopped")
    assert not jobs_apart()
    assert len(screen.table.items) == 1

    user.click("Train")
    user.until_seen("Body: Learned from the labels in stress", 240)
    user.until(screen.report.toPlainText)
    assert "the model beats a constant" in screen.report.toPlainText()
    user.click("Use in sessions")
    assert Study(study.folder).live_model_file == screen.table.current
    user.look_at("models-report")
    screen.report.verticalScrollBar().setValue(screen.report.height() * 5 // 4)
    user.look_at("models-report-plots")

    study.settings.setup = Setup(sensors=["vernier"], microphone=None)
    user.click("‹ Pilot")
    user.click("New session")
    user.type("P01")
    user.window.page.person.consent.show_consent(consenting().consent)
    user.press("Return")
    user.until_seen("reads ecg or rr")
    user.look_at("models-missing-channel")
    assert not study.sessions()
    assert not user.clipped


def test_an_answer_can_be_the_label_but_its_model_scores_no_session(open_app, study):
    watching(study, "P1", ["Fear"], [23], 0)
    user = open_app(study, monitors=1, size=(1366, 768))
    voice = load_models().voice
    voice.card.predicts = "answers to arousal"
    write_document(study.models_folder / "aroused.model", TrainedModel(voice=voice))
    screen = open_models(user)
    user.click("Options")
    box = dialog(user).target
    user.until(lambda: box.count() == 5)
    box.setCurrentText("The answer to emotion: Fear against the rest")
    user.look_at("models-answer", screen.options)
    assert screen.options.options().label == "emotion=Fear"
    user.press("Return")
    user.focus(user.window)
    screen.table.show_items(screen.table.items, 1)
    user.until_seen("It predicts answers to arousal, not stress.")
    user.click("Use in sessions")
    user.until_seen("cannot give predicted stress")
    user.look_at("models-answer-refused")
    assert Study(study.folder).live_model_file is None
    assert not user.clipped


@pytest.mark.parametrize(("size", "appearance"), LOOKS)
def test_the_console_shows_body_voice_and_both(open_app, study, size, appearance):
    study.protocols_folder.mkdir()
    (study.protocols_folder / "brief.toml").write_text(
        TOML.replace('ratings=["stress"]', "starts_at_once=true")
    )
    study.settings.setup = Setup(
        protocol="brief", sensors=["simulated"], microphone="simulated:voice"
    )
    user = open_app(study, size=size, appearance=appearance)
    user.connect()
    user.press("F5")
    user.wait(165)
    panel = user.running.console.stress
    user.until(lambda: "body" in panel.detail.text() and "voice" in panel.detail.text())
    body, voice, both = (
        c.getData()[1][-1] for c in (*panel.stress.parts.values(), panel.stress.curve)
    )
    assert 50 < min(body, voice) <= both <= max(body, voice)
    assert user.sees("vocal arousal in acted speech")
    user.look_at("console-with-voice")
    assert not user.clipped
