"""Every command that ends by itself and needs no hardware, in an order that suits them all."""

import subprocess
import sys
import time
from pathlib import Path

_PROGRAM = [sys.executable, Path(__file__).resolve().parents[1] / "main.py"]
_SESSION = "study/sub-P00/P00_visit-1.session"
_COMMANDS = {
    "`--help`": "--help",
    "`info`": f"info {_SESSION}",
    "`protocol check`": "protocol check study stress",
    "`consent`": "consent study P00",
    "`recover`": "recover study",
    "`score`, a session": f"score {_SESSION}",
    "`features`, a session": f"features {_SESSION}",
    "`report`, a session": f"report {_SESSION} --out session.html",
    "`import`, the ECG": "import other ecg.csv",
    "`beats`, the ECG": "beats ecg.csv",
    "`score`, the ECG": "score ecg.csv",
    "`turns`, the speech": "turns speech.flac",
    "`score`, the speech": "score speech.flac",
    "`ratings import`, the speech": "ratings import other speech.flac",
    "`ratings agreement`": "ratings agreement study",
    "`ratings merge`": "ratings merge study",
    "`ratings export`": "ratings export study ratings",
    "`report`, the first time": "report study --rehearsals --out first.html",
    "`report`": "report study --rehearsals --out again.html",
    **{
        f"`export`, {kind}": f"export study {kind} --format {kind} --rehearsals"
        for kind in ("bids", "csv", "edf", "wav")
    },
    "`train`": "train study --rehearsals --voice-labels self-reports",
    "`backup`, the first time": "backup study --to backups",
    "`backup`": "backup study",
    "`restore`": "restore backups/* restored",
    "`redact`": f"redact {_SESSION} 0:700 --yes",
    "`erase`": "erase study P01 --yes",
}


def command_s(*arguments, folder=None):
    started = time.perf_counter()
    done = subprocess.run([*_PROGRAM, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - started


def time_commands(folder):
    """Yields each one's name and seconds."""
    for name, line in _COMMANDS.items():
        arguments = (next(folder.glob(word)) if "*" in word else word for word in line.split())
        yield name, command_s(*arguments, folder=folder)
