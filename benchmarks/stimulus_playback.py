"""How closely a full-HD clip keeps to its times, while a session records and scores.

python packaging/run.py benchmark stimulus_playback
"""

import time

import av
import numpy as np

from benchmarks._desk import running_session, study_at_a_desk, until
from study.clock import steady_s
from tests.clips import write_clip
from tests.protocol.bench import protocol_of
from tests.sessions import consenting

SECONDS, FPS = 30, 30


def write_film(path):
    """H.264 at about 8 Mbit/s, of a texture that slides, with a tone."""
    texture = np.random.default_rng(0).integers(0, 255, (135, 480, 3), np.uint8)
    texture = texture.repeat(8, axis=0).repeat(8, axis=1)
    with (
        av.open(str(write_clip(path.with_name("tone.m4a"), SECONDS, video=False))) as tone,
        av.open(str(path), "w") as film,
    ):
        options = {"preset": "veryfast", "b": "8M"}
        video = film.add_stream("libx264", FPS, options, width=1920, height=1080)
        audio = film.add_stream_from_template(tone.streams.audio[0])
        for packet in (packet for packet in tone.demux() if packet.size):
            packet.stream = audio
            film.mux(packet)
        for index in range(SECONDS * FPS):
            pixels = np.ascontiguousarray(texture[:, 2 * index :][:, :1920])
            film.mux(video.encode(av.VideoFrame.from_ndarray(pixels)))
        film.mux(video.encode(None))


def main(study):
    from workflows.conduct import Sitting

    write_film(study.stimuli_folder / "film.mp4")
    sitting = Sitting(consenting(), protocol_of('kind="video", file="film"'), ["simulated"])
    with running_session(study, sitting) as running:
        player, run, shown = running.participant_view.stage.player, running.engine.run, []
        player.changed.connect(lambda: shown.append((steady_s(), player.frame_s)))
        asked_at = time.perf_counter()
        running.command("next")
        until(lambda: run.running)
        wait_s = time.perf_counter() - asked_at
        until(lambda: not run.running)
    times_s, frames_s = np.transpose(shown)
    late_ms = 1000 * (times_s - times_s[0] - frames_s)
    print(f"From the start of the step to the onset: {1000 * wait_s:.0f} ms")
    print(f"Frames shown: {len(shown)} of {SECONDS * FPS}")
    print(
        "Off their times, in ms: median {:.0f}, 99% {:.0f}".format(
            *np.percentile(np.abs(late_ms), [50, 99])
        )
    )


with study_at_a_desk() as study:
    main(study)
