import os
import subprocess
import sys
import unicodedata

import av
import numpy as np
import pytest
import soundfile
from PIL import Image

from study import stimuli
from study.errors import StresslabError
from tests.clips import BRIGHTER_PER_S, RATE_HZ, damage, write_clip, write_picture
from tests.conftest import ROOT
from tests.protocol.bench import protocol_of
from workflows.readiness import find_stimuli


@pytest.mark.parametrize(
    ("ending", "how"),
    [
        *((ending, {}) for ending in ("mp4", "mkv", "mov")),
        ("mpg", {"codecs": ("mpeg2video", "mp2")}),
        ("ts", {"codecs": ("libx264", "aac")}),
        ("webm", {"codecs": ("libvpx", "libopus"), "live": "1"}),  # with no length in its header
    ],
)
def test_a_clip_is_found_by_its_bare_name_and_plays_from_any_moment(tmp_path, ending, how):
    path = write_clip(tmp_path / f"Clip1.{ending}", 3, **how)
    for beside in ("clip1.srt", "clip1.txt"):
        (tmp_path / beside).write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n\n" * 99)
    write_picture(tmp_path / "clip1.jpg")
    faults = []
    found = stimuli.find_stimulus(tmp_path, "clip1", "video")
    assert (found.path, found.has_sound, found.length_s) == (path, True, pytest.approx(3, abs=0.05))
    time_s, pixels = next(stimuli.frames(path, 1.5, (320, 400), lambda: faults.append("picture")))
    assert (time_s, pixels.shape) == (pytest.approx(1.5, abs=0.04), (180, 320, 4))
    assert pixels[0, 0, 0] == pytest.approx(1.5 * BRIGHTER_PER_S, abs=4)
    sound = np.concatenate(list(stimuli.sound(path, 1.5, RATE_HZ, lambda: faults.append("sound"))))
    assert len(sound) / RATE_HZ == pytest.approx(1.5, abs=0.05)
    assert sound.std(axis=0) == pytest.approx([0.3 / np.sqrt(2), 0], abs=0.01)
    assert faults == []


def test_a_slide_show_resumes_on_the_slide_that_is_in_view(tmp_path):
    with av.open(str(path := tmp_path / "slides.mkv"), "w") as clip:
        stream = clip.add_stream("mpeg4", 25, width=64, height=36)
        for number in (0, 1, 2, 125, 126):
            frame = av.VideoFrame.from_ndarray(np.zeros((36, 64, 3), np.uint8))
            frame.pts = number
            clip.mux(stream.encode(frame))
        clip.mux(stream.encode(None))
    assert [time_s for time_s, _ in stimuli.frames(path, 4, (64, 36))] == [0.08, 5, 5.04]


@pytest.mark.parametrize("from_s", [0, 1.1])
def test_a_clip_goes_on_past_its_damage_and_keeps_its_time(tmp_path, from_s):
    path, faults = damage(write_clip(tmp_path / "a.mp4", 3), 1, 1.4), set()
    *_, (last_s, _) = stimuli.frames(path, from_s, (64, 36), lambda: faults.add("picture"))
    sound = np.concatenate(list(stimuli.sound(path, from_s, RATE_HZ, lambda: faults.add("sound"))))
    assert (last_s, from_s + len(sound) / RATE_HZ) == pytest.approx((2.96, 3), abs=0.03)
    assert from_s or faults == {"picture", "sound"}


def test_deep_grey_keeps_its_shades_and_a_drawing_shows_against_its_transparency(tmp_path):
    Image.fromarray(np.array([[0, 16448, 65535]], np.uint16)).save(tmp_path / "grey.png")
    drawing = [[[0, 0, 0, 255], [0, 0, 0, 0], [255] * 4]]
    Image.fromarray(np.array(drawing, np.uint8)).save(tmp_path / "drawing.png")
    for name, levels in (("grey.png", [0, 64, 255]), ("drawing.png", [0, 128, 255])):
        (row,) = stimuli.picture(tmp_path / name, (3, 1)).tolist()
        assert row == [[level] * 3 + [255] for level in levels]


@pytest.mark.parametrize("height", [8500, 9000, 19_000])  # Pillow has two limits of its own
def test_a_huge_picture_is_refused_for_its_size(tmp_path, height):
    (tmp_path / "huge.pgm").write_text(f"P5 10000 {height} 255 ")
    with pytest.raises(StresslabError, match="over 80 million pixels"):
        stimuli.find_stimulus(tmp_path, "huge", "picture")


def test_a_beep_plays_and_accents_match_however_they_are_stored(tmp_path):
    (folder := tmp_path / unicodedata.normalize("NFD", "Año")).mkdir()
    soundfile.write(folder / unicodedata.normalize("NFD", "señal.wav"), np.zeros(800), 8000)
    assert stimuli.find_stimulus(tmp_path, "año/señal", "audio").length_s == pytest.approx(0.1)


def test_with_no_sound_output_a_session_with_a_sound_does_not_start(study, tmp_path):
    """In a process of its own, since PortAudio reads its surroundings only once."""
    write_clip(study.stimuli_folder / "a.mp4", 1)
    (tmp_path / "alsa.conf").write_text("pcm.default { type pulse }\n")
    script = f"""
from pathlib import Path
from study.folder import Study
from tests.workflows.conducting import conducting
conducting(Study(Path({str(study.folder)!r})), 'kind="video", file="a"').__enter__()
"""
    deaf = {
        "ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf"),
        "PULSE_SERVER": f"unix:{tmp_path}/none",
        "JACK_NO_START_SERVER": "1",
    }
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=ROOT,
        env=os.environ | deaf,
        capture_output=True,
        text=True,
    )
    assert "No sound can be played" in done.stderr
    assert study.sessions() == []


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
