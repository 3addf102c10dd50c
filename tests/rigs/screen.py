"""A virtual X screen with a window manager, monitors to plug in, and a real mouse and keyboard."""

import os
import re
import subprocess

from tests.rigs import require, wait_for


class VirtualScreen:
    def __init__(self):
        require("Xvfb", "openbox", "xdotool", "xrandr")
        # The server must outlive this process's Qt connection, so it ends when this pipe closes.
        reader, self._lifeline = os.pipe()
        script = """Xvfb -displayfd 1 -screen 0 3840x1080x24 -nolisten tcp -noreset &
            read -r _; kill $!"""
        shell = subprocess.Popen(
            ["sh", "-c", script], stdin=reader, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        shell.returncode = 0  # it is never waited for
        os.close(reader)
        with shell.stdout as output:
            display = f":{output.readline().decode().strip()}"
        self.environment = {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        self._manager = subprocess.Popen(
            ["openbox", "--sm-disable"],
            env=os.environ | self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_for(lambda: self._run("xdotool", "get_num_desktops", check=False))

    def set_monitors(self, count, size=(1366, 768)):
        width, height = size
        area = f"{width}/{width // 4}x{height}/{height // 4}"
        # Qt knows a monitor by its name, so each size has its own.
        wanted = {f"desk{width}-{n}": f"{area}+{1920 * n}+0" for n in range(count)}
        present = set(re.findall(r"desk[\d-]+", self._run("xrandr", "--listmonitors")))
        for name in present - set(wanted):
            self._run("xrandr", "--delmonitor", name)
        for name in sorted(set(wanted) - present):
            output = "screen" if name.endswith("0") else "none"
            self._run(
                "xrandr", "--setmonitor", "*" * (output == "screen") + name, wanted[name], output
            )
        # Qt rereads the monitors only on an output's event, which a cable would have raised.
        self._run("xrandr", "--noprimary")
        self._run("xrandr", "--output", "screen", "--primary")

    def press(self, *keys):
        self._run("xdotool", "key", "--delay", "5", *keys)

    def type(self, text):
        self._run("xdotool", "type", "--delay", "5", "--", text)

    def click(self, x, y, button=1):
        self._run("xdotool", "mousemove", str(x), str(y), "click", "--delay", "1", str(button))

    def drag(self, start, end):
        middle = [(a + b) // 2 for a, b in zip(start, end, strict=True)]
        moves = [["mousemove", str(x), str(y), "sleep", "0.03"] for x, y in (start, middle, end)]
        self._run("xdotool", *moves[0], "mousedown", "1", *moves[1], *moves[2], "mouseup", "1")

    def hold(self, key, *, down):
        self._run("xdotool", "keydown" if down else "keyup", key)

    def focus_window_of(self, process_id, titled="."):
        search = "xdotool", "search", "--all", "--onlyvisible", "--pid", str(process_id)
        search += "--name", titled
        window = wait_for(lambda: self._run(*search, check=False), 30).split()[0]
        self._run("xdotool", "windowactivate", "--sync", window, "sleep", "0.3")

    def close(self):
        self._manager.terminate()
        self._manager.wait()

    def _run(self, *command, check=True):
        environment = os.environ | self.environment
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=check)
        return done.stdout
