"""The real commands, in real time, with a relay that sends throughout."""

import csv
import signal
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from study.folder import Study
from study.session.linked import LinkedSession
from tests.rigs import wait_for
from tests.sessions import consenting
from tests.teams import free_port
from workflows.field.link.settings import read_link_settings
from workflows.recovery import abandoned, describe_all


def packages_in(path):
    with LinkedSession(path) as session:
        return session.packages()


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.fixture
def started(stresslab):
    processes = []

    def start(*arguments):
        processes.append(stresslab(*arguments, wait=False))
        return processes[-1]

    yield start
    for process in processes:
        if process.poll() is None:
            kill(*psutil.Process(process.pid).children(), process)
        process.communicate()


@pytest.mark.timeout(200)
@pytest.mark.cold_start
def test_every_sample_arrives_once_through_kills_of_either_end(study, started, tmp_path):
    study.save_participant(consenting("P01"))
    wearers = "--wearer", "P01", "--wearer", "P02=simulated:vest"
    app = started("field", study.folder, *wearers, "--link", f"127.0.0.1:{free_port()}")
    (_, path, link), (_, local, no_link) = csv.reader([app.stdout.readline() for _ in "123"][1:])
    path, relaying = Path(path), ("relay", tmp_path / "relay", "--link", link)
    assert not no_link  # P02 has no consent noted

    def one_more():
        count = len(packages_in(path))
        wait_for(lambda: len(packages_in(path)) > count, 40)

    relay = started(*relaying, "--device", "simulated")
    one_more()
    kill(*psutil.Process(app.pid).children())  # recorders, scorers and link
    one_more()
    children, acknowledged = psutil.Process(app.pid).children(), packages_in(path)
    kill(app, *children)
    time.sleep(3)
    (offer,) = describe_all(abandoned(study))
    assert offer.can_rejoin and "2 wearers" in offer.title
    kill(*psutil.Process(relay.pid).children(), relay)

    app = started("field", study.folder)
    assert link in "".join(app.stdout.readline() for _ in "123")
    again = started(*relaying, "--device", "simulated", "--seconds", 2)
    assert again.wait(60) == 0, again.stderr.read()
    wrong = started(
        "relay", tmp_path / "other", "--link", link.replace("#", "x#"), "--device", "simulated"
    )
    assert wrong.wait(30) == 1 and "not valid" in wrong.stderr.read()
    app.send_signal(signal.SIGINT)
    assert app.wait(60) == 0, app.stderr.read()

    assert packages_in(path)[: len(acknowledged)] == acknowledged
    assert not abandoned(study) and not read_link_settings(study).on_for
    copies = [LinkedSession(copy) for copy in Study(tmp_path / "relay").sessions()]
    with LinkedSession(path) as session, copies[0], copies[1], LinkedSession(Path(local)) as other:
        assert session.finished and other.finished and session.origins() == {"simulated"}
        assert session.streams().keys() == copies[0].streams().keys() >= {"ecg", "quat", "audio"}
        for name in session.streams():
            sent = np.concatenate([copy.read(name).values for copy in copies])
            np.testing.assert_array_equal(session.read(name).values, sent)
        assert len(session.gaps("ecg")) == 1  # while the relay itself was dead
        apart_s = (copies[0].created_at - session.created_at).total_seconds()
        assert session.extent("ecg")[0] == pytest.approx(apart_s, abs=1)


@pytest.mark.cold_start
def test_a_relay_hears_that_consent_is_back_and_a_shutdown_ends_no_watch(study, started, tmp_path):
    study.save_participant(consenting("P01"))
    app = started("field", study.folder, "--wearer", "P01", "--link", f"127.0.0.1:{free_port()}")
    ((_, path, link),) = csv.reader([app.stdout.readline() for _ in "12"][1:])
    relay = started("relay", tmp_path / "relay", "--link", link, "--device", "simulated:vest")
    mistyped = started("relay", tmp_path / "really", "--link", link)
    relay.stdout.readline()
    study.save_participant(consenting("P01", []))
    assert any("agrees to nothing" in line for line in relay.stderr)
    time.sleep(3)  # what it had recorded is refused meanwhile
    study.save_participant(consenting("P01"))
    assert any("agrees to physiology and voice" in line for line in relay.stderr)
    assert mistyped.wait(30) == 1 and "nothing was sent" in mistyped.stderr.read()

    children = psutil.Process(app.pid).children()
    app.terminate()
    app.wait()
    with LinkedSession(Path(path)) as session:
        assert not session.finished
    kill(*children)
