"""A study of awkward sessions, with markers planted wherever something could leak."""

import gzip
import json
import subprocess
from dataclasses import replace
from importlib import resources

import numpy as np
import pandas as pd
from deno import find_deno_bin

from study.events import Event
from study.participant import Participant
from study.session.corrections import ExcludedAttempt, ExcludedStretch, RatingFix, log_correction
from study.session.schema import Header
from study.session.whole import write_session
from study.signals import Stream
from tests.sessions import STARTED_AT, saved_session, step_events
from tests.signals import breathing_heart, intervals_of, signal_of

HOSTILE = '=1+1\t<script>"n/a"\r\n\\t, é'
TYPED = "NOTEMARK", "OPERATORMARK", "PILLMARK", "REASONMARK", "MARKERMARK"
SECRET = "addressmark", "PATHMARK", "0007804d2e76", "HIDDEN"
VOICE_HZ = 8000


def plant(study):
    _guided(study)
    saved_session(study, "P01", intervals_of(breathing_heart(70, 64)))
    study.save_participant(Participant(code="P_01", age=97, sex="other", group=HOSTILE))
    noise = np.random.default_rng(1).normal(0, 3e-5, 900)
    other = signal_of("other", noise, 1000 / 56, "µV")
    other = replace(other, stream=replace(other.stream, device=f"{SECRET[2]}a1"))
    blocks = [(name := f"other@{other.stream.device}", other.times_s, other.values)]
    header = Header("P_01", imported_as="CSV", fingerprint="f" * 16, start_known=False)
    path = study.next_visit("P_01")[1]
    write_session(path, header, STARTED_AT, {name: other.stream}, blocks, lambda _: [])
    sound = np.random.default_rng(2).uniform(-1, 1, VOICE_HZ).astype(np.float32)
    saved_session(
        study, "S1", signal_of("audio", sound, VOICE_HZ, "full scale"), imported_as="Sound"
    )
    saved_session(study, "HIDDEN", intervals_of([800] * 9), permissions=["physiology"])


def _guided(study):
    """Its ECG runs 300 ppm fast and restarts off its grid; its acc runs slow."""
    random = np.random.default_rng(0)
    ecg_s = np.r_[0.0137 + np.arange(5000) / 250.075, 23.3021 + np.arange(9000) / 250.075]
    acc_s, voice_s = 0.2 + np.arange(1480) / 24.99, np.r_[30 * VOICE_HZ : 33 * VOICE_HZ] / VOICE_HZ
    voice_s = voice_s[(voice_s < 31) | (voice_s >= 31.5)]
    second = f"acc@lsl-{SECRET[0]}"
    parts = {
        "ecg": (Stream("ecg", "polar-h10", "mV", 250, 1e-3), ecg_s),
        "acc": (Stream("acc", "polar-h10", "g", 25, 1 / 20.75, tuple("xyz")), acc_s),
        second: (Stream("acc", second[4:], "g", 25, 0.8, tuple("xyz")), np.arange(500) / 25),
        "audio": (Stream("audio", "microphone", "full scale", VOICE_HZ, 2**-15), voice_s),
        "mic_level": (Stream("mic_level", "microphone", "dBFS", 10), np.arange(500) / 10),
    }
    blocks = [
        (name, times_s, random.integers(-(2**15), 2**15, (len(times_s), 3), np.int16))
        for name, (_, times_s) in parts.items()
    ]
    blocks = [(n, t, samples if parts[n][0].axes else samples[:, 0]) for n, t, samples in blocks]

    def stroop(start_s, word, **fields):
        start, *rest = step_events("stroop", start_s, start_s + 8, 70, kind="stroop", **fields)
        trial = {"word": word, "ink": "red", "mode": "keyed", "answer": None, "deadline_s": 2.0}
        trial |= {"right": None, "latency_s": None, "onset_s": start_s, "scheduled_s": start_s}
        practice = Event(start_s - 1, "stroop_trial", trial | {"practice": True})
        return [
            practice,
            start,
            Event(start_s + 1, "stroop_trial", trial | {"practice": False}),
            *rest,
        ]

    rest = step_events("rest", 1 / 3, 12.1, 5, condition="rest", baseline="silent", title=HOSTILE)
    events = [
        rest[0],
        Event(3.1, "pause", {"reason": "supervisor"}),
        Event(4.7, "resume"),
        Event(5.0, "marker", {"text": TYPED[4]}),
        Event(6.0, "note", {"text": HOSTILE + TYPED[0], "about_s": 5.5}),
        *rest[1:],
        Event(12.5, "rating", {"scale": "pain", "value": None}),
        *stroop(14.0, "voided", condition="stress"),
        Event(24.0, "stream_stalled", {"stream": second, "since_s": 20.0, "silent": False}),
        *stroop(29.0, "kept", condition="stress", attempt=2, microphone=True),
        *step_events("n/a", 40.0, 45.0, label=0.25),
        Event(50.0, "step_start", {"name": "walk", "condition": "exercise", "out_of_range": True}),
        Event(55.0, "pause", {"reason": "screen"}),
    ]
    header = Header(
        "P-01",
        devices=[f"lsl:{SECRET[0]}", f"replay:/home/{SECRET[1]}/a.edf"],
        visit_notes={"operator": TYPED[1], "medication": f"@{TYPED[2]}", "sleep_h": 6.5},
        protocol_name="my protocol",
        seed=7,
    )
    study.save_participant(Participant(code="P-01", age=30, sex="female", handedness="both"))
    path, streams = study.next_visit("P-01")[1], {name: part[0] for name, part in parts.items()}
    write_session(path, header, STARTED_AT, streams, blocks, lambda _: events)
    log_correction(path, ExcludedAttempt(step="stroop", attempt=1, reason=f"-{TYPED[3]}"))
    log_correction(path, RatingFix(step="rest", attempt=1, scale="stress", value=15))
    log_correction(path, ExcludedStretch(start_s=2, end_s=3, stream=second))


def every_byte(folder):
    """Names too, and what is packed."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    contents = (
        gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
    )
    return b"\n".join([*(bytes(file.relative_to(folder)) for file in files), *contents])


def validated(folder):
    """The BIDS validator's report, and its issues."""
    script = resources.files("bids_validator_deno") / "bids-validator.js"
    offline = [find_deno_bin(), "--allow-read", "--allow-env", "--deny-net", "--no-prompt", script]
    run = subprocess.run([*offline, folder, "--format", "json"], capture_output=True)
    report = json.loads(run.stdout)
    assert run.returncode == 0, report["issues"]
    return report, report["issues"]["issues"]


def table(folder, name):
    return pd.read_csv(folder / f"{name}.csv", keep_default_na=False, na_values=[""])
