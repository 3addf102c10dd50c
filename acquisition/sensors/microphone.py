"""A microphone, through sounddevice."""

from contextlib import closing
from typing import Any

import numpy as np

from acquisition.audio_devices import microphones, sound_system
from acquisition.device_clock import DeviceClock, Packet, Steadiness
from acquisition.libraries import portaudio
from acquisition.sensor import LiveSensor, Port
from study.errors import StresslabError
from study.signals import Stream

_PREFERRED_RATE_HZ = 48_000  # what most hardware runs at, so that nothing resamples
_BLOCK_S = 0.05
_SILENT_FOR_S = 1.5
_STEADINESS = Steadiness(memory_s=5, jump_s=0.2)

_DEVICE_UNAVAILABLE = -9985  # PortAudio's code

NO_MICROPHONE = "No microphone was found. Plug one in, or record without one."
_BUSY = "Another program has the microphone. Close it."
_REFUSED = (
    "The microphone cannot be opened ({}). Plug it in, and allow Stresslab to use it in the"
    " system’s privacy settings."
)


class Microphone(LiveSensor):
    name = "microphone"
    channels = ("audio",)

    def __init__(self, address: str, seed: int) -> None:
        self._audio = portaudio()
        self.address = address
        self._clock = DeviceClock(_STEADINESS)
        self._rate_hz: int | None = None
        self._frames = 0
        self._heard_at_s = 0.0

    def run(self, port: Port) -> None:
        problem = ""
        while not port.stopping.is_set():
            try:
                with sound_system(look_again=bool(problem)):
                    self._listen(port)
                problem = "The microphone stopped. Check its cable."
            except StresslabError as error:
                problem = str(error)
            except self._audio.PortAudioError as error:
                problem = (
                    _BUSY if _DEVICE_UNAVAILABLE in error.args else _REFUSED.format(*error.args)
                )
            if not port.stopping.is_set():
                port.report("lost", problem)
                port.stopping.wait(1)

    def _listen(self, port: Port) -> None:
        device = self._device()
        self._rate_hz = rate_hz = self._rate_hz or self._choose_rate(device)
        stream = Stream("audio", self.name, "full scale", rate_hz, 1 / 32768)
        self._clock.restart()
        self._frames, self._heard_at_s = 0, port.clock.now_s()

        def on_block(block: Any, frames: int, _: Any, status: Any) -> None:
            self._heard_at_s = port.clock.now_s()
            # PortAudio's own time stamps differ by platform, so frames are counted instead.
            self._frames += frames
            device_ns, lost_some = self._frames * 10**9 // rate_hz, bool(status.input_overflow)
            packet = Packet(
                stream, np.frombuffer(block, np.int16).copy(), device_ns, after_break=lost_some
            )
            if chunk := self._clock.place(packet, self._heard_at_s):
                port.deliver(chunk)

        source = self._audio.RawInputStream(
            rate_hz, round(rate_hz * _BLOCK_S), device, 1, "int16", 0.1, callback=on_block
        )
        with closing(source):
            source.start()
            port.report("connected", self.address or "Default microphone")
            while not port.stopping.wait(0.1) and source.active:
                if port.clock.now_s() - self._heard_at_s > _SILENT_FOR_S:
                    return

    def _device(self) -> int | None:
        available = microphones(self._audio)
        if not available:
            raise StresslabError(NO_MICROPHONE)
        if self.address and self.address not in available:
            raise StresslabError(
                f'The microphone "{self.address}" is not connected. Plug it in, or choose from:'
                f" {', '.join(available)}."
            )
        return available.get(self.address)

    def _choose_rate(self, device: int | None) -> int:
        try:
            self._audio.check_input_settings(device, 1, "int16", samplerate=_PREFERRED_RATE_HZ)
        except self._audio.PortAudioError:
            return int(self._audio.query_devices(device, "input")["default_samplerate"])
        return _PREFERRED_RATE_HZ
