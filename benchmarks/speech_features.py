"""The 38 spectral features beside librosa's, on real speech: their agreement, and the time.

It needs librosa, which Stresslab does not install.
"""

import time
from pathlib import Path

import librosa
import numpy as np
from threadpoolctl import threadpool_limits

from processing.features import spectral
from processing.features.seconds import prepared
from processing.speech import RATE_HZ
from study.audio import open_audio_file

SHARED = Path(__file__).resolve().parents[2] / "shared"
BLOCK_S = 8


def by_librosa(second):
    """With one spectrogram for all that need it. Several seconds may be given at once."""
    feature, hop = librosa.feature, {"hop_length": spectral.HOP}
    sizes = np.abs(librosa.stft(second, n_fft=spectral.FRAME, **hop))
    bands = feature.melspectrogram(S=sizes**2, sr=RATE_HZ, n_mels=spectral.MEL_BANDS)
    # Its 80 dB would reach down from the loudest of all the seconds given.
    bands_db = [librosa.power_to_db(own) for own in bands.reshape(-1, *bands.shape[-2:])]
    low_hz, high_hz = spectral.PITCH_HZ
    pitch_hz = librosa.yin(
        second, fmin=low_hz, fmax=high_hz, sr=RATE_HZ, frame_length=spectral.PITCH_FRAME, **hop
    )
    measures = [
        feature.mfcc(S=np.reshape(bands_db, bands.shape), n_mfcc=spectral.CEPSTRA),
        feature.rms(y=second, frame_length=spectral.FRAME, **hop),
        feature.zero_crossing_rate(second, frame_length=spectral.FRAME, **hop),
        feature.spectral_centroid(S=sizes, sr=RATE_HZ),
        feature.spectral_rolloff(S=sizes, sr=RATE_HZ),
        feature.spectral_flatness(S=sizes),
        pitch_hz[..., None, :],
    ]
    table = np.concatenate(measures, axis=-2)
    return np.stack([table.mean(-1), table.std(-1)], -1).reshape(-1, len(spectral.NAMES))


def timed(measure, parts):
    """The least processor time of three runs."""
    times_s = []
    for _ in range(3):
        started_s = time.process_time()
        values = np.vstack([measure(part) for part in parts])
        times_s.append(time.process_time() - started_s)
    return values, min(times_s)


def main():
    files = sorted((SHARED / "data/voice-arousal/audio").iterdir())
    seconds = np.vstack([s.samples for file in files for s in prepared([open_audio_file(file)])])
    blocks = np.split(seconds, range(BLOCK_S, len(seconds), BLOCK_S))
    with threadpool_limits(1):
        ours, ours_s = timed(spectral.spectral_features, blocks)
        theirs, each_s = timed(by_librosa, seconds)
        _, together_s = timed(by_librosa, blocks)
    print(f"{len(seconds):,} s in {len(files)} files; librosa {librosa.__version__}")
    print(f"Stresslab: {1000 * ours_s / len(seconds):.2f} ms for each second")
    print(f"librosa, a second at a time: {each_s / ours_s:.1f} times as long")
    print(f"librosa, {BLOCK_S} s at a time: {together_s / ours_s:.1f} times as long")
    errors = np.abs(ours - theirs) / theirs.std(axis=0)
    print(f"Values within 0.001 of their feature's SD: {np.mean(errors < 1e-3):.3%}")
    for place in errors.max(axis=0).argsort()[::-1][:5]:
        print(f"Largest difference in {spectral.NAMES[place]}: {errors[:, place].max():.1e} SD")


if __name__ == "__main__":
    main()
