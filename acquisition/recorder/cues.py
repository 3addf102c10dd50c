"""What the recorder does about the events that it saves: the gate, the music and the alarm.

These follow from the log alone, so what the log says is what happened, and the alarm does not
depend on the window being alive.
"""

import itertools
from collections.abc import Callable, Iterable

from acquisition import sounds
from acquisition.playback import Player
from acquisition.recorder.microphone_gate import MicrophoneGate
from acquisition.sensor import Situation
from study.consent import PERMISSIONS
from study.events import Event, Step, apply_event, step_under_way
from study.live import Ticket

_TEST_ALARM_BLOCKS = 30


class Cues:
    def __init__(self, log: Callable[[str, dict[str, object]], None], ticket: Ticket) -> None:
        self._log, self._music_file = log, ticket.music_file
        self._guided = guided = ticket.header.protocol_name is not None
        self._real_time, self._audible = ticket.real_time, False
        self._abandoned = False  # the step under way has lost its conductor
        agreed = ticket.header.permissions
        self.permissions = set(PERMISSIONS if agreed is None else agreed)
        self.gate = MicrophoneGate(storing=not guided)
        self.situation = Situation(speaking=not guided)
        self._steps: list[Step] = []
        self._music: sounds.Sound | None = None
        self._music_player = Player(self._sound_failed)
        self._alarm_player = Player(self._sound_failed)
        self.alarm_at_s: float | None = None
        self._alarm_raised = False

    def recall(self, events: Iterable[Event]) -> None:
        """Catch up with an earlier recorder's log, in silence."""
        for event in events:
            self.follow(event)

    def resume_sounds(self) -> None:
        self._audible = self._real_time
        if self._music and step_under_way(self._steps):
            self._play(self._music_player, self._music)

    def follow(self, event: Event) -> None:
        apply_event(self._steps, event)
        self._abandoned &= event.kind != "step_start"
        match event.kind:
            case "consent":
                self.permissions = set(event.details["permissions"])
            case "mute" | "unmute":
                self.gate.muted = event.kind == "mute"
            case "step_start" if event.details.get("music"):
                self._music = sounds.music(self._music_file) if self._music_file else sounds.calm()
                self._play(self._music_player, self._music)
            case "resume" if self._music:
                self._play(self._music_player, self._music)
            case "pause":
                self._music_player.stop()
            case "step_end" | "conductor_lost":
                # With no screen to say so and no key to stop it, nobody's voice may be stored.
                self._abandoned = event.kind == "conductor_lost"
                self._music = None
                self._music_player.stop()
            case "hand_in":
                self.alarm_at_s = event.time_s + event.details["limit_s"]
            case "hand_out":
                self.alarm_at_s, self._alarm_raised = None, False
                self._alarm_player.stop()
            case "alarm_test" if not self._alarm_raised:
                self._play(self._alarm_player, itertools.islice(sounds.alarm(), _TEST_ALARM_BLOCKS))
        if self._guided:
            self._follow_step(event.time_s)

    def tick(self, time_s: float) -> None:
        if self.alarm_at_s is not None and time_s >= self.alarm_at_s and not self._alarm_raised:
            self._alarm_raised = True
            self._play(self._alarm_player, sounds.alarm())
            self._log("alarm", {})

    def close(self) -> None:
        self._music_player.close()
        self._alarm_player.close()

    def _follow_step(self, time_s: float) -> None:
        step = None if self._abandoned else step_under_way(self._steps)
        self.situation = Situation(step.condition, step.microphone) if step else Situation()
        self.gate.set_storing(self.situation.speaking and not self.gate.muted, time_s)

    def _play(self, player: Player, sound: sounds.Sound) -> None:
        if self._audible:
            player.play(sound)

    def _sound_failed(self, message: str) -> None:
        self._log("sound_failed", {"message": message})
