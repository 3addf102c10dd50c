"""Generated stimuli. A clip's brightness tells its time, and its sound is a tone on the left."""

import os

import av
import numpy as np
from PIL import Image

FPS, RATE_HZ, TONE_HZ = 25, 48_000, 440
BRIGHTER_PER_S = 40


def write_clip(
    path, seconds, *, video=True, sound=True, size=(64, 36), codecs=("mpeg4", "aac"), **options
):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", options=options) as clip:
        picture = clip.add_stream(codecs[0], FPS, width=size[0], height=size[1]) if video else None
        track = clip.add_stream(codecs[1], RATE_HZ, layout="stereo") if sound else None
        for index in range(round(seconds * FPS)):
            if picture:
                grey = round(index / FPS * BRIGHTER_PER_S) % 256
                pixels = np.full((size[1], size[0], 3), grey, np.uint8)
                clip.mux(picture.encode(av.VideoFrame.from_ndarray(pixels)))
            if track:
                times_s = (index + np.arange(RATE_HZ // FPS) * FPS / RATE_HZ) / FPS
                tone = np.outer([0.3, 0], np.sin(2 * np.pi * TONE_HZ * times_s)).astype(np.float32)
                frame = av.AudioFrame.from_ndarray(tone, "fltp", "stereo")
                frame.sample_rate, frame.pts = RATE_HZ, index * RATE_HZ // FPS
                clip.mux(track.encode(frame))
        for stream in filter(None, (picture, track)):
            clip.mux(stream.encode(None))
    return path


def damage(path, from_s, until_s):
    """Zeroes every packet of that stretch."""
    content = bytearray(path.read_bytes())
    with av.open(str(path)) as clip:
        for packet in clip.demux():
            if packet.size and from_s <= packet.pts * packet.time_base < until_s:
                content[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    path.write_bytes(content)
    return path


def write_picture(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.radial_gradient("L").resize((320, 200)).save(path)
    return path


def wemac_clips(study, seconds=2, neutral_seconds=1):
    for kind, length_s in (("clip", seconds), ("neutral", neutral_seconds)):
        first = write_clip(study.stimuli_folder / f"{kind}1.mp4", length_s)
        for number in range(2, 15):
            os.link(first, first.with_stem(f"{kind}{number}"))
