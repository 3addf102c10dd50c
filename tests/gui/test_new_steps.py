from processing.settling import steadiness
from protocol.prompts import Media
from study.folder import Setup
from study.formats import open_recording
from tests.clips import damage, write_clip, write_picture
from tests.protocol.bench import protocol_of
from tests.workflows.conducting import logged


def begin(open_app, study, *steps, sensor="simulated:vest", **options):
    study.protocols_folder.mkdir()
    (study.protocols_folder / "own.toml").write_text(protocol_of(*steps).toml)
    study.settings.setup = Setup(protocol="own", sensors=[sensor], microphone=None)
    user = open_app(study, **options)
    user.connect()
    user.press("F5")
    return user


def test_a_recovery_ends_when_a_real_wrist_has_settled(open_app, study, shared):
    wrist = shared / "data/wrist-self-reports/S05.zip"
    with open_recording(wrist) as real:
        due_s = next(t for t in range(10, 400, 10) if steadiness(real, 0, t).settled)
    write_picture(study.stimuli_folder / "lake.png")
    rest = 'kind="recovery", seconds=10, longest_seconds=400, until_settled=true, picture="lake"'
    user = begin(open_app, study, rest, sensor=f"replay:{wrist}")
    user.wait(due_s - 7)
    user.until_seen("4 of 5")
    user.look_at("recovery-gate", participant=True)
    assert user.engine.run.running
    user.wait(10)
    path = user.finish()
    (end,) = logged(path, "recovery_end")
    assert (due_s > 50, end.details["by"], end.time_s) == (True, "settled", due_s + 3)
    assert user.clipped == {}


def test_on_one_screen_a_clip_waits_for_the_participant_and_a_fault_for_the_supervisor(
    open_app, study
):
    clip = damage(write_clip(study.stimuli_folder / "a.mp4", 2, sound=False), 0.1, 0.2)
    user = begin(open_app, study, *['kind="video", file="a"'] * 2, monitors=1)
    path = user.running.recording.path
    assert not isinstance(user.display, Media)
    user.press("space")
    user.until(lambda: user.running.participant_view.stage.player.image and user.engine.run.running)
    user.until(lambda: logged(path, "stimulus_damaged"))
    clip.write_text("The drive has gone.")
    user.wait(2.5)
    user.until(lambda: "supervisor" in user.engine.paused_by)
    user.press("F5")
    user.until_seen("a.mp4 cannot be played")
    user.look_at("stimulus-failed")
    kinds = "stimulus_onset", "stimulus_damaged", "stimulus_failed"
    assert [len(logged(path, kind)) for kind in kinds] == [1, 1, 1]
