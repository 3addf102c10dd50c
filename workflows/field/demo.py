"""The demo's team: eleven wearers, as in the paper's pilot, linked within this computer."""

import asyncio
import csv
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

from acquisition.sensor import Situation
from acquisition.sensors.replay import Replay
from acquisition.sensors.simulated import Simulated
from acquisition.sensors.simulated_voice import VOICE_RATE_HZ
from study.consent import PERMISSIONS
from study.errors import StresslabError
from study.events import Condition
from study.participant import Participant
from workflows.field.link.refusal import RefusedError
from workflows.field.link.sender import Invitation
from workflows.field.link.settings import LinkSettings
from workflows.field.players import PACKAGE_S, Message, Player
from workflows.field.watch import Enlistment, Watch

_USUAL_RECORDINGS = Path(__file__).resolve().parents[3] / "shared" / "data"
BASELINE_S = 60.0
# Each from a time at which the person rests for a minute more, with a task soon after.
_BODIES = (
    ("ecg-subtraction/e00.edf", 60),
    ("ecg-subtraction/e01.edf", 30),
    ("ecg-subtraction/e05.edf", 0),
    ("rr-maths-exercise/g00.csv", 40),
    ("rr-maths-exercise/g02.csv", 20),
    ("rr-maths-exercise/g12.csv", 40),
    ("driving/drive17b.hea", 0),
    ("wrist-self-reports/S01.zip", 700),
    ("wrist-self-reports/S03.zip", 700),
    ("wrist-stroop-interview/S12.zip", 1340),
    ("wrist-exercise/S01.zip", 0),  # cycles throughout, so the voice must carry the score
)
_MESSAGES = 16


def demo_team(recordings: Path | None, tell: Callable[[str], None]) -> Callable[[Watch], None]:
    """What fills a watch with the demo's wearers."""
    if recordings is None and _USUAL_RECORDINGS.is_dir():
        recordings = _USUAL_RECORDINGS
    if recordings is None:
        tell("No real recordings were named with --recordings, so the wearers are simulated.")
    return partial(_start, demo_players(recordings))


def demo_players(recordings: Path | None) -> list[Player]:
    """Real recordings, each with an actor's voice. With no folder of them, simulated people."""
    if recordings is None:
        return [_simulated(number) for number in range(len(_BODIES))]
    if not (table := recordings / "voice-arousal" / "labels.csv").is_file():
        raise StresslabError(
            f"{recordings} does not hold the demo’s recordings; see docs/field.md."
        )
    actors: dict[str, list[dict[str, str]]] = {}
    for clip in csv.DictReader(table.read_text("utf-8").splitlines()):
        actors.setdefault(clip["speaker"], []).append(clip)
    voices = [*actors.values()] * 2
    return [
        Player(Replay(str(recordings / name), 0), from_s, list(_acted(table.parent, clips, number)))
        for number, ((name, from_s), clips) in enumerate(zip(_BODIES, voices, strict=False))
    ]


def enlist(watch: Watch, count: int) -> list[Invitation]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address, port = free.getsockname()
    watch.turn_link_on(LinkSettings(address=address, port=port))
    people = (Participant(code=f"DEMO{number + 1:02}") for number in range(count))
    team = [Enlistment(p.consenting("demo", PERMISSIONS), baseline_s=BASELINE_S) for p in people]
    return [Invitation.parse(watch.invitation(watch.conduct(watch.claim(who)))) for who in team]


def _start(players: list[Player], watch: Watch) -> None:
    async def play(number: int, invitation: Invitation) -> None:
        with suppress(RefusedError):  # the supervisor has revoked it, or ended its session
            await players[number].play(invitation, after_s=number * PACKAGE_S / len(players))

    async def play_all() -> None:
        await asyncio.gather(*(play(*pair) for pair in enumerate(invitations)))

    invitations = enlist(watch, len(players))
    threading.Thread(target=asyncio.run, args=(play_all(),), daemon=True).start()


def _message_times_s(number: int) -> list[float]:
    """One in the baseline, and then each wearer at their own pace."""
    return [8.0 + number, *(70.0 + 3 * number + k * (35 + 2 * number) for k in range(_MESSAGES))]


def _acted(folder: Path, clips: list[dict[str, str]], number: int) -> Iterator[Message]:
    calm = [clip for clip in clips if clip["label"] == "neutral"]
    aroused = [clip for clip in clips if clip["label"] in ("fear", "anger")]
    for turn, start_s in enumerate(_message_times_s(number)):
        pool = aroused if turn and (turn + number) % 3 == 0 else calm
        chosen = [pool[(2 * turn + k) % len(pool)] for k in range(2 if turn else 4)]
        sounds = [soundfile.read(folder / clip["file"], dtype="float32") for clip in chosen]
        pause = np.zeros((rate_hz := sounds[0][1]) // 2, np.float32)
        yield Message(start_s, np.concatenate([p for s, _ in sounds for p in (s, pause)]), rate_hz)


def _simulated(number: int) -> Player:
    def condition_at(time_s: float) -> Condition:
        phase = (time_s - 70 - 9 * number) // 120
        busy: Condition = "exercise" if number == len(_BODIES) - 1 else "stress"
        return busy if phase >= 0 and phase % 3 == 0 else "rest"

    voice, messages = Simulated("voice", number), []
    for turn, start_s in enumerate(_message_times_s(number)[:8]):
        chunks = voice.chunks_until(6 * (turn + 1), Situation(condition_at(start_s), speaking=True))
        samples = np.concatenate([chunk.samples for chunk in chunks]) / np.float32(2**15)
        messages.append(Message(start_s, samples, VOICE_RATE_HZ))
    return Player(Simulated("vest", number), 0, messages, "simulated", condition_at)
