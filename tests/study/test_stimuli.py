import numpy as np
import pytest
import soundfile

from study import stimuli
from tests.clips import BRIGHTER_PER_S, RATE_HZ, write_clip, write_picture
from tests.protocol.bench import protocol_of
from workflows.readiness import find_stimuli


@pytest.mark.parametrize("ending", ["mp4", "mkv", "mov"])
def test_a_clip_is_found_by_its_bare_name_and_plays_from_any_moment(tmp_path, ending):
    path = write_clip(tmp_path / f"Clip1.{ending}", 3)
    found = stimuli.find_stimulus(tmp_path, "clip1", "video")
    assert (found.path, found.has_sound, found.length_s) == (path, True, pytest.approx(3, abs=0.05))
    time_s, pixels = next(stimuli.frames(path, 1.5, (320, 400)))
    assert (time_s, pixels.shape) == (pytest.approx(1.5, abs=0.04), (180, 320, 4))
    assert pixels[0, 0, 0] == pytest.approx(1.5 * BRIGHTER_PER_S, abs=4)
    sound = np.concatenate(list(stimuli.sound(path, 1.5, RATE_HZ)))
    assert len(sound) / RATE_HZ == pytest.approx(1.5, abs=0.05)
    assert sound.std(axis=0) == pytest.approx([0.3 / np.sqrt(2), 0], abs=0.01)


def test_every_file_that_is_missing_or_will_not_play_is_named(study):
    folder = study.stimuli_folder
    whole = write_clip(folder / "good.mkv", 6).read_bytes()
    (folder / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    (folder / "words.mp4").write_text("not a video")
    write_clip(folder / "mute.mp4", 1, sound=False)
    soundfile.write(folder / "tone.wav", np.zeros(8000), 8000)
    for name in ("still.png", "twice.png", "twice.jpg"):
        write_picture(folder / name)
    wanted = {
        "video": "good cut words tone still gone",
        "audio": "tone mute",
        "picture": "still twice good",
    }
    steps = (
        f'kind="{kind}", file="{name}"' for kind, names in wanted.items() for name in names.split()
    )
    found = find_stimuli(study, protocol_of(*steps))
    assert found.missing == ["gone"]
    assert [why.partition(" (")[0] for why in found.unplayable] == [
        "cut.mkv breaks off before its end at 6 s",
        "words.mp4 cannot be played",
        "tone.wav holds no moving picture",
        "still.png holds no moving picture",
        "mute.mp4 holds no sound",
        "twice could be twice.jpg or twice.png",
        "good.mkv is no picture that opens",
    ]
