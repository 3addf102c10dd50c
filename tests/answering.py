"""Sessions with answers: played by the real engine, or written out with a known effect."""

import numpy as np

from acquisition.sensors.simulated_voice import VOICE_RATE_HZ, phrase
from protocol.engine import Engine
from protocol.scripted import ScriptedPeople
from study.clock import ManualClock
from study.events import Event
from study.signals import Signal, Stream
from tests.sessions import saved_session, step_events
from tests.signals import breathing_heart, intervals_of

EMOTIONS = ["Joy", "Fear", "Calm, at last"]


def answer(time_s, question, value, about=(), kind="choice", options=EMOTIONS):
    facts = {"question": question, "kind": kind, "about": list(about), "options": list(options)}
    return Event(time_s, "answer", facts | {"value": value, "wording": [f"{question}?", ""]})


def asking(name, time_s, *answers, **fields):
    """A questionnaire of one second. Each answer is the arguments of `answer`, less the time."""
    start, end = step_events(name, time_s, time_s + 1, kind="questionnaire", **fields)
    return [start, *(answer(time_s + 0.5, *given) for given in answers), end]


def played(study, code, protocol, position=0, **header):
    events, order = [], protocol.order_for(0, position)
    engine = Engine(protocol.in_order(order), clock := ManualClock(), events.append, seed=position)
    ScriptedPeople(engine, clock, position).play()
    header |= {"protocol_name": protocol.name, "protocol_toml": protocol.toml, "position": position}
    return saved_session(study, code, intervals_of([800] * 9), events=events, **header)


def watching(study, code, emotions, lengths_s, seed):
    """Fear speeds the heart in the clip, and raises the voice over a minute later."""
    random = np.random.default_rng(seed)
    bpm, pitch_hz = random.uniform(55, 75), random.uniform(110, 190)
    events = step_events("rest", 0, 60, condition="rest", baseline="silent")
    events += step_events("reading", 60, 64, baseline="speaking", microphone=True)
    beats_ms, said = [breathing_heart(65, bpm)], {60: phrase(random, 3, pitch_hz, 1)}
    for number, (emotion, length_s) in enumerate(zip(emotions, lengths_s, strict=True)):
        start_s, afraid = round(np.concatenate(beats_ms).sum() / 1000) + 1, emotion == "Fear"
        end_s, about = start_s + length_s, (f"film{number}", f"talk{number}")
        beats_ms.append(breathing_heart(length_s + 2, bpm + 14 * afraid + random.normal(0, 2)))
        beats_ms.append(breathing_heart(70, bpm))
        said[end_s + 65] = phrase(random, 2, pitch_hz * (1 + 0.3 * afraid), 1)
        events += step_events(about[0], start_s, end_s)
        events += step_events(about[1], end_s + 65, end_s + 68, microphone=True)
        events += asking(
            f"labels{number}",
            end_s + 68,
            ("emotion", emotion, about),
            ("arousal", 8 if afraid else 3, about, "arousal", range(1, 10)),
            ("why", "Typed", about, "text", ()),
            ("mood", "Joy"),
        )
    times_s = [start_s + np.arange(len(part)) / VOICE_RATE_HZ for start_s, part in said.items()]
    stream = Stream("audio", "test", "full scale", VOICE_RATE_HZ)
    voice = Signal(stream, np.concatenate(times_s), np.concatenate(list(said.values())))
    heart = intervals_of(np.concatenate(beats_ms))
    return saved_session(study, code, heart, voice, events=events, protocol_name="films")
