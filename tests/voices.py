"""EmoDB's clips, joined into one recording for each actor as another lab's microphone might."""

import numpy as np
import pandas as pd
import soundfile
from scipy import signal

from processing.voice_scoring import VoiceScorer
from tests.signals import recording_of, signal_of

RATE_HZ = 16_000
CALM, AROUSED = ("neutral", "boredom", "sadness"), ("fear", "anger")


def _with_noise(samples, snr_db):
    noise = signal.lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=len(samples)))
    return samples + noise / noise.std() * samples[samples != 0].std() * 10 ** (-snr_db / 20)


def _in_a_room(samples, reverberation_s):
    times_s = np.arange(round(reverberation_s * RATE_HZ)) / RATE_HZ
    echoes = np.random.default_rng(0).normal(size=len(times_s)) * 10 ** (
        -3 * times_s / reverberation_s
    )
    return signal.fftconvolve(samples, np.r_[1, echoes / np.linalg.norm(echoes)] / 2)[
        : len(samples)
    ]


_TELEPHONE = signal.butter(4, (300, 3400), "band", fs=RATE_HZ, output="sos")
# Each is given the samples and the place where the baseline ends.
CHANGES = {
    "As recorded": lambda x, _: x,
    "30 dB quieter": lambda x, _: x / 31.6,
    "12 dB quieter after the baseline": lambda x, at: np.r_[x[:at], x[at:] / 4],
    "Noise 15 dB under the speech": lambda x, _: _with_noise(x, 15),
    "Noise 5 dB under the speech": lambda x, _: _with_noise(x, 5),
    "A room that rings for 0.6 s": lambda x, _: _in_a_room(x, 0.6),
    "That room only after the baseline": lambda x, at: np.r_[x[:at], _in_a_room(x[at:], 0.6)],
    "A telephone line": lambda x, _: signal.sosfilt(_TELEPHONE, x),
}


def clips_of(shared):
    return pd.read_csv(shared / "data/voice-arousal/labels.csv", dtype={"speaker": str})


def joined(shared, speaker, most=None):
    """Four neutral sentences, then calm and aroused ones, a second apart.

    Returns the samples, when the baseline ends, and each later clip's start, end and emotion.
    """
    own = (clips := clips_of(shared))[clips.speaker == speaker]
    baseline = own[own.label == "neutral"].head(4)
    rest = own.drop(baseline.index)
    rest = rest[rest.label.isin(CALM + AROUSED)].sample(frac=1, random_state=0)[:most]
    parts, spans = [np.zeros(RATE_HZ // 2)], []
    for clip in pd.concat([baseline, rest]).itertuples():
        start_s = sum(map(len, parts)) / RATE_HZ
        parts += [soundfile.read(shared / "data/voice-arousal" / clip.file)[0], np.zeros(RATE_HZ)]
        spans.append((start_s, start_s + len(parts[-2]) / RATE_HZ, clip.label))
    return np.concatenate(parts), spans[4][0] - 0.3, spans[4:]


def utterance_scores(samples, baseline_s, model):
    scorer = VoiceScorer(
        recording := recording_of(signal_of("audio", samples, RATE_HZ)), (0, baseline_s)
    )
    return [scorer.score(spoken, model) for spoken in scorer.spoken(0, recording.end_s() + 2)]


def credits(spans, times_s, stresses):
    """By emotion, 1 for each clip whose mean score is on its side of 50, and a half with none."""
    times_s, stresses, found = np.array(times_s), np.array(stresses, float), {}
    for start_s, end_s, emotion in spans:
        own = stresses[(start_s < times_s) & (times_s < end_s + 0.9) & ~np.isnan(stresses)]
        found.setdefault(emotion, []).append(
            (own.mean() > 50) == (emotion in AROUSED) if len(own) else 0.5
        )
    return found


def balanced(found, calm=CALM):
    sides = (
        [credit for emotion in side for credit in found.get(emotion, [])]
        for side in (calm, AROUSED)
    )
    return np.mean([np.mean(side) if side else np.nan for side in sides])
