"""Starting Stresslab's processes as forks of one that has loaded their libraries already.

They are real processes that run the real code. Only their imports are spared, which take seconds
each time. Tests marked `cold_start`, and commands with an environment of their own, start as a
user's do.
"""

import atexit
import gc
import importlib
import os
import pickle
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_MODULES = (
    "acquisition.recorder",
    "workflows.live_scoring",
    "workflows.field.link",
    "workflows.apart",
    "tests.rigs.lone_window",
)
_LOADED = (
    "acquisition.recorder.__main__",
    "cli.app",
    "workflows.export.exporting",
    "workflows.field.link.__main__",
    "workflows.live_scoring",
    "workflows.rehearse",
    "workflows.reporting.study_page",
    "workflows.training.train",
)
_COMMAND_FILE = "warm-command"
_LONGEST_REQUEST_BYTES = 200_000
_NO_THREADS = {  # a fork could inherit a lock that one of them held
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}


@contextmanager
def serving():
    WarmPopen.server, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    files = theirs.fileno(), WarmPopen.server.fileno()
    server = subprocess.Popen(
        [sys.executable, "-m", __name__, *map(str, files)],
        cwd=ROOT,
        stdin=subprocess.PIPE,  # it ends when this closes, as it does if the tests are killed
        env=os.environ | _NO_THREADS,
        pass_fds=files,
    )
    theirs.close()
    with server, WarmPopen.server:
        yield
        server.kill()


def command_of(process_id):
    """The words that a process was started with, whether warm or not. Empty once it has ended."""
    with suppress(OSError):
        for file in (folder := Path(f"/proc/{process_id}")).glob("fd/*"):
            with suppress(FileNotFoundError):  # closed since it was listed
                if _COMMAND_FILE in file.readlink().name:
                    return file.read_text().split("\0")
        return (folder / "cmdline").read_text(errors="replace").split("\0")
    return []


class WarmPopen(subprocess.Popen):
    server = None
    _news = None  # the fork's id comes through this pipe, and later its exit code

    def _execute_child(self, command, *options):
        _, _, _, _, cwd, env, _, _, _, *pipes = options[:15]
        start_new_session = options[-2]
        words = [] if isinstance(command, str) else list(map(os.fsdecode, command))
        is_command = words[1:2] == [str(ROOT / "main.py")] and env is None
        if not (is_command or (words[1:2] == ["-m"] and words[2] in _MODULES)):
            return super()._execute_child(command, *options)
        theirs = pipes[0], pipes[3], pipes[5]
        streams = [own if given == -1 else given for own, given in enumerate(theirs)]
        surroundings = dict(env or os.environ), cwd or Path.cwd()
        request = pickle.dumps((words[1:], *surroundings, start_new_session))
        self._news, telling = os.pipe()
        socket.send_fds(self.server, [request], [*streams, telling])
        os.close(telling)
        self._close_pipe_fds(*pipes)
        self.pid = self._hear()
        return None

    def poll(self):
        return super().poll() if self._news is None else self._ended_within(0)

    def wait(self, timeout=None):
        if self._news is None:
            return super().wait(timeout)
        if self._ended_within(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def _ended_within(self, timeout_s):
        if self._waitpid_lock.acquire(timeout=-1 if timeout_s is None else timeout_s):
            try:
                news = select.poll()
                news.register(self._news)
                if self.returncode is None and news.poll(timeout_s and timeout_s * 1000):
                    self.returncode = self._hear()
                    os.close(self._news)
            finally:
                self._waitpid_lock.release()
        return self.returncode

    def _hear(self):
        number = os.read(self._news, 4)
        assert number, "the server of warm starts has gone"
        return int.from_bytes(number, signed=True)


def _fork_for_each_request(requests):
    """Returns only in a fork, with what it is to run."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        if sys.stdin in select.select([requests, sys.stdin], [], [])[0]:
            os._exit(0)
        request, files, _, _ = socket.recv_fds(requests, _LONGEST_REQUEST_BYTES, 4)
        if not os.fork():
            break
        for file in files:
            os.close(file)
    requests.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    *streams, telling = files
    if fork := os.fork():  # this one stays behind, to tell how that one ended
        try:
            for file in streams:
                os.close(file)
            os.write(telling, fork.to_bytes(4))
            code = os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1])
            os.write(telling, code.to_bytes(4, signed=True))
        finally:
            os._exit(0)
    for number, file in enumerate(streams):
        os.dup2(file, number)
    for file in files:
        os.close(file)
    return pickle.loads(request)


def _become(arguments, environment, folder, start_new_session):
    if start_new_session:  # Linux gives each session as much of the CPU as all the tests get
        os.setsid()
    # Its command line cannot be changed, so `command_of` reads this instead.
    file, path = tempfile.mkstemp(_COMMAND_FILE)
    os.write(file, "\0".join(arguments).encode())
    Path(path).unlink()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        stream = os.fdopen(number, "w" if number else "r", 1 if number == 2 else -1, closefd=False)
        setattr(sys, name, stream)
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        for name in (sys.argv[0], f"{sys.argv[0]}.__main__"):
            if not hasattr(sys.modules.get(name), "__path__"):
                sys.modules.pop(name, None)
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        runpy.run_path(sys.argv[0], run_name="__main__")


def _main():
    def leave():
        """Taking all those libraries apart would take longer than most commands do."""
        with suppress(OSError, ValueError):
            sys.stdout.flush()
        os._exit(code)

    code = 1
    atexit.register(leave)  # the first to be registered is the last to run
    requests, WarmPopen.server = (socket.socket(fileno=int(number)) for number in sys.argv[1:])
    for module in _LOADED:
        importlib.import_module(module)
    subprocess.Popen = WarmPopen
    gc.freeze()
    try:
        _become(*_fork_for_each_request(requests))
        code = 0
    except SystemExit as ending:
        code = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise


if __name__ == "__main__":
    _main()
