"""A private PulseAudio with a microphone to speak into and a speaker to listen to."""

import contextlib
import os
import subprocess
import threading
import time

import numpy as np
import soundfile
from scipy.signal import correlate, fftconvolve

from tests.rigs import require, wait_for

RATE_HZ = 48_000


def likeness(part, whole):
    """How well a typical quarter second of `part` matches somewhere in `whole`, up to 1.

    Taken piece by piece, since a busy machine may make the sound server skip once.
    """
    size, whole = RATE_HZ // 4, np.asarray(whole, float)
    pieces = np.asarray(part[: len(part) // size * size], float).reshape(-1, size)
    powers = np.maximum(fftconvolve(whole**2, np.ones(size), "valid"), 1e-6)
    matches = (correlate(whole, p, "valid") / np.sqrt(powers * (p @ p)) for p in pieces)
    return np.median([match.max() for match in matches])


class SoundServer:
    def __init__(self, folder):
        require("pulseaudio", "pactl", "paplay", "parec")
        self._folder = folder
        (folder / "alsa.conf").write_text(
            "pcm.default { type pulse }\nctl.default { type pulse }\n"
        )
        self.environment = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_SOURCE": "mic.monitor",
            "PULSE_SINK": "speaker",
            "PULSE_COOKIE": f"{folder}/cookie",
            "ALSA_CONFIG_PATH": f"{folder}/alsa.conf",
            "JACK_NO_START_SERVER": "1",
        }
        self.start()

    def start(self):
        # Without norewinds, the first samples of each recording come late and wrong.
        shape = f"rate={RATE_HZ} channels=1 format=s16le norewinds=1"
        modules = [f"module-null-sink sink_name={name} {shape}" for name in ("mic", "speaker")]
        modules.append(f"module-native-protocol-unix socket={self._folder}/socket auth-anonymous=1")
        options = "-n --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm=yes"
        options += " --realtime=no --high-priority=no"
        private = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(self._folder))
        for bus in ("DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"):
            private[bus] = f"unix:path={self._folder}/no-bus"
        self._server = subprocess.Popen(
            ["pulseaudio", *options.split(), *(f"--load={module}" for module in modules)],
            env=os.environ | self.environment | private,
            stderr=subprocess.DEVNULL,
        )
        wait_for(lambda: self._start("pactl", "info").wait() == 0)

    def stop(self):
        self._server.terminate()
        self._server.wait()

    def noise_file(self, folder):
        samples = np.random.default_rng(0).integers(-9000, 9000, 30 * RATE_HZ, np.int16)
        soundfile.write(folder / "noise.wav", samples, RATE_HZ)
        return folder / "noise.wav"

    @contextlib.contextmanager
    def speaking(self, wav):
        with self._start("paplay", "--device=mic", str(wav)) as player:
            try:
                yield player
            finally:
                player.terminate()

    @contextlib.contextmanager
    def listening(self):
        """Gives a function that returns all that the speaker has played so far."""
        options = f"--device=speaker.monitor --format=s16le --rate={RATE_HZ} --channels=1"
        path = self._folder / "heard.raw"
        with (
            path.open("wb") as file,
            self._start("parec", *options.split(), "--latency-msec=20", stdout=file) as listener,
        ):
            try:
                wait_for(lambda: path.stat().st_size)
                yield lambda: np.fromfile(path, "<i2") / 32768
            finally:
                listener.terminate()

    @contextlib.contextmanager
    def reacting(self, react):
        """Calls `react` the moment a sound begins. Gives the seconds that each call then took."""
        options = f"--device=speaker.monitor --format=s16le --rate={RATE_HZ} --channels=1"
        delays_s, hearing = [], threading.Event()

        def listen(pipe):
            # Counted in samples, since a busy machine may hand over two sounds in one read.
            last_loud = -RATE_HZ
            while heard := os.read(pipe.fileno(), 96_000):
                hearing.set()
                now_s, samples = time.monotonic(), np.frombuffer(heard, "<i2", len(heard) // 2)
                loud = np.flatnonzero(np.abs(samples) > 5000)
                for onset in loud[np.diff(loud, prepend=last_loud) > 0.25 * RATE_HZ]:
                    react()
                    delays_s.append(time.monotonic() - now_s + (len(samples) - onset) / RATE_HZ)
                last_loud = (loud[-1] if len(loud) else last_loud) - len(samples)

        with self._start(
            "parec", *options.split(), "--latency-msec=5", stdout=subprocess.PIPE
        ) as ear:
            listener = threading.Thread(target=listen, args=(ear.stdout,))
            listener.start()
            try:
                assert hearing.wait(10)
                yield delays_s
            finally:
                ear.terminate()
                listener.join()

    def _start(self, *command, stdout=subprocess.DEVNULL):
        environment = os.environ | self.environment
        return subprocess.Popen(command, env=environment, stdout=stdout, stderr=subprocess.DEVNULL)
