"""A real watch on loopback, and a plain HTTPS client for it."""

import http.client
import json
import socket
import ssl
import threading
import time
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.sessions import consenting
from workflows.field.link.sender import Invitation
from workflows.field.link.settings import LinkSettings
from workflows.field.watch import Enlistment, Watch

EPOCH_S = 1_800_000_000  # a sender's time when a session whose clock is moved by hand began


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Team:
    """Unless it runs in real time, its clock moves only by `go_to`."""

    def __init__(self, study, real_time=False):
        self.study, self.real_time = study, real_time
        self.watch = Watch(study, real_time=real_time)
        self.watch.turn_link_on(LinkSettings(address="127.0.0.1", port=free_port()))

    def add(self, *people, **options):
        people = [consenting(p) if isinstance(p, str) else p for p in people]
        wearers = [
            self.watch.conduct(self.watch.claim(Enlistment(person, **options))) for person in people
        ]
        self.until(lambda: all(w.monitor for w in wearers) and self.watch.link_is_listening())
        return [Phone(self, wearer) for wearer in wearers]

    def until(self, condition, timeout_s=40):
        deadline = time.monotonic() + timeout_s
        while not condition():
            assert time.monotonic() < deadline, "it did not happen in time"
            self.watch.poll()
            time.sleep(0.01)

    def meanwhile(self, work):
        """The watch is kept while something blocks."""
        found = []
        thread = threading.Thread(target=lambda: found.append(work()))
        thread.start()
        self.until(lambda: not thread.is_alive(), 100)
        return found[0]

    def go_to(self, time_s):
        wearers = self.watch.active()
        for wearer in wearers:
            wearer.recording.clock.time_s = time_s
        self.until(lambda: all(w.recording.saved_until_s >= time_s for w in wearers))

    def finish(self):
        self.watch.finish()
        self.until(lambda: self.watch.is_over, 90)
        self.watch.close()


@contextmanager
def watching(study, real_time=False):
    team = Team(study, real_time)
    try:
        yield team
    finally:
        team.finish()


class Phone:
    def __init__(self, team, wearer):
        self.team, self.wearer, self.path = team, wearer, wearer.recording.live.path
        self.link = team.watch.invitation(wearer)
        self.invitation = Invitation.parse(self.link)
        self._trusting = ssl.create_default_context(cafile=team.watch.link.key_pair()[0])

    def now_s(self):
        return time.time() if self.team.real_time else EPOCH_S + self.wearer.now_s

    def ask(self, method, path, body=None, token=None, **headers):
        """The status, and the answer."""
        token = self.invitation.token if token is None else token
        headers = {"Sent-At": repr(self.now_s()), "Authorization": f"Bearer {token}"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        link = self.team.watch.link
        connection = http.client.HTTPSConnection(link.address, link.port, context=self._trusting)
        try:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        return response.status, json.loads(text) if text.startswith("{") else text

    def put(self, number, kind, body, sender="phone", query=None, **options):
        path = f"/v1/{self.wearer.code}/{sender}/{number}/{kind}?{urlencode(query or {})}"
        return self.ask(
            "PUT", path, json.dumps(body) if isinstance(body, dict) else body, **options
        )
