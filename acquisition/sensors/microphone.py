"""A microphone, through sounddevice."""

from contextlib import closing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acquisition.audio_devices import microphones, portaudio
from acquisition.device_clock import DeviceClock
from acquisition.sensor import LiveSensor, Port
from study.errors import StresslabError
from study.signals import Stream

_PREFERRED_RATE_HZ = 48_000  # what most hardware runs at, so that nothing resamples
_BLOCK_S = 0.05
_SILENT_FOR_S = 1.5


class Microphone(LiveSensor):
    name = "microphone"
    channels = ("audio",)

    def __init__(self, address: str, seed: int) -> None:
        self._audio = portaudio()
        self._wanted = address
        self._clock = DeviceClock()
        self._rate_hz: int | None = None
        self._frames = 0
        self._heard_at_s = 0.0

    def run(self, port: Port) -> None:
        while not port.stopping.is_set():
            try:
                self._listen(port)
                problem = "The microphone stopped. Check its cable."
            except StresslabError as error:
                problem = str(error)
            except self._audio.PortAudioError as error:
                problem = (
                    f"The microphone cannot be opened ({error.args[0]}). Plug it in, and allow"
                    " Stresslab to use it in the system’s privacy settings."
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

        def on_block(block: NDArray[np.int16], frames: int, _: Any, status: Any) -> None:
            self._heard_at_s = port.clock.now_s()
            if status.input_overflow:
                self._clock.restart()  # the flag does not say how much was lost
            # PortAudio's own time stamps differ by platform, so frames are counted instead.
            self._frames += frames
            stamp_ns = self._frames * 10**9 // rate_hz
            if chunk := self._clock.place(stream, block[:, 0].copy(), stamp_ns, self._heard_at_s):
                port.deliver(chunk)

        source = self._audio.InputStream(
            rate_hz, round(rate_hz * _BLOCK_S), device, 1, "int16", 0.1, callback=on_block
        )
        with closing(source):
            source.start()
            port.report("connected", self._wanted or "Default microphone")
            while not port.stopping.wait(0.1) and source.active:
                if port.clock.now_s() - self._heard_at_s > _SILENT_FOR_S:
                    return

    def _device(self) -> int | None:
        available = microphones()
        if not available:
            raise StresslabError("No microphone was found. Plug one in, or record without one.")
        if self._wanted and self._wanted not in available:
            raise StresslabError(
                f'The microphone "{self._wanted}" is not connected. Plug it in, or choose from:'
                f" {', '.join(available)}."
            )
        return available.get(self._wanted)

    def _choose_rate(self, device: int | None) -> int:
        try:
            self._audio.check_input_settings(device, 1, "int16", samplerate=_PREFERRED_RATE_HZ)
        except self._audio.PortAudioError:
            return int(self._audio.query_devices(device, "input")["default_samplerate"])
        return _PREFERRED_RATE_HZ
