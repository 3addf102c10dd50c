"""A team of full vests in real time, with the real window: delay, and then loss through faults."""

import asyncio
import itertools
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import psutil

from acquisition.sensors.simulated import Simulated
from study.folder import Study
from study.session.linked import LinkedSession
from workflows.field.demo import demo_players, enlist
from workflows.field.link.sender import Invitation, Sender
from workflows.field.link.unpacking import sample_chunks
from workflows.field.players import PACKAGE_S
from workflows.score import score_recording

SHARED = Path(__file__).resolve().parents[2] / "shared"
CALM_S, CUT_S, KILL_AT_S, DEAD_S, LENGTH_S = 300, 60, 420, 15, 490


def window(folder, wearers):
    """It prints its longest hold when asked, and ends the watch when its standard input closes."""
    from PySide6.QtCore import QSocketNotifier, QTimer
    from PySide6.QtWidgets import QApplication

    from gui.main_window import MainWindow
    from gui.preloading import preloading
    from study.preferences import Preferences

    app, main, ticks = QApplication([]), MainWindow(Preferences()), []
    main.resize(1366, 768)
    list(preloading())
    main.show_home()
    main.show()
    opening_s = []
    for action in (partial(main.open_study, Study.open_or_create(folder)), main.show_field):
        app.processEvents()
        opening_s.append(timeit(action, number=1))
    watch = main.page.watch
    if wearers:
        enlist(watch, wearers)
    print(json.dumps([watch.invitation(wearer) for wearer in watch.wearers]), flush=True)

    def obey():
        if sys.stdin.readline():
            print(max(*opening_s, *np.diff(ticks)), flush=True)
        else:
            orders.setEnabled(False)
            main.page.finished.connect(app.quit)
            watch.finish()

    (orders := QSocketNotifier(0, QSocketNotifier.Type.Read)).activated.connect(obey)
    (timer := QTimer(interval=10)).timeout.connect(lambda: ticks.append(time.monotonic()))
    timer.start()
    app.exec()


def open_window(folder, wearers):
    command = [sys.executable, "-m", "benchmarks.field", "window", folder, str(wearers)]
    app = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    return app, list(map(Invitation.parse, json.loads(app.stdout.readline())))


class Wearer:
    def __init__(self, number, player, invitation, path):
        self.player = replace(player, sensor=Simulated("vest", number), from_s=0)
        self.invitation, self.path = invitation, path
        self.sent, self.acknowledged = [], []  # parcels; the times of their answers
        self.delays_s, self._rows_seen, self._scored, self._db = [], 0, set(), None

    async def send(self, origin_s, is_cut):
        parcels = itertools.takewhile(lambda p: p.due_s <= LENGTH_S, self.player.parcels(origin_s))
        async with Sender(self.invitation, "vest") as sender:
            await sender.greet()
            for number, parcel in enumerate(parcels):
                await asyncio.sleep(origin_s + parcel.due_s - time.time())
                while is_cut():
                    await asyncio.sleep(0.1)
                self.sent.append(parcel)
                await sender.put(number, parcel.kind, parcel.body, **parcel.query)
                self.acknowledged.append(time.time())
                await asyncio.sleep(0.3 * (time.time() - origin_s - parcel.due_s < 2))

    def note_scores(self, origin_s):
        """A first score is timed from its package, and a revised one from the latest message."""
        self._db = self._db or sqlite3.connect(f"{self.path.as_uri()}?mode=ro", uri=True)
        query = (
            "SELECT id, time_s - (SELECT offset_s FROM packages LIMIT 1) FROM scores WHERE id > ?"
        )
        rows = self._db.execute(query, [self._rows_seen]).fetchall()
        for self._rows_seen, time_s in rows:
            if time_s and (own_s := time_s - origin_s) > 0:
                due_s = PACKAGE_S * np.ceil(own_s / PACKAGE_S)
                if time_s in self._scored:
                    due_s = max([due_s, *(p.due_s for p in self.sent if p.kind == "voice")])
                self.delays_s.append(time.time() - origin_s - due_s)
            self._scored.add(time_s)

    def stop_noting(self):
        self._db.close()

    def is_whole(self):
        """Every package once, every sample as it was sent, and the scores that scoring gives."""
        with LinkedSession(self.path) as session:
            packages = session.packages()
            chunks = [
                chunk
                for parcel, package in zip(self.sent, packages, strict=True)
                if parcel.kind == "samples"
                for chunk in sample_chunks(parcel.body, package)
            ]
            for stream in {chunk.stream for chunk in chunks}:
                sent = np.concatenate([c.samples for c in chunks if c.stream == stream])
                stored = session.read(stream.channel)
                if stored.gaps() or not np.array_equal(stored.values, sent * stream.scale):
                    return False
            live = sorted(session.scores(), key=lambda score: score.time_s)
            return live == list(score_recording(session))


async def measure(folder, count):
    app, invitations = open_window(folder, count)
    voices = itertools.cycle(demo_players(SHARED / "data"))
    paths = [Path(folder, f"sub-{i.code}", f"{i.code}_visit-1.session") for i in invitations]
    team = [Wearer(*each) for each in zip(itertools.count(), voices, invitations, paths)]
    origin_s = time.time() + 15

    def now_s():
        return time.time() - origin_s

    def processes():
        return [own := psutil.Process(app.pid), *own.children()]

    async def caught_up(since_s):
        while any(not w.sent or w.sent[len(w.acknowledged) - 1].due_s < since_s for w in team):
            await asyncio.sleep(0.05)
        return now_s() - since_s

    sending = asyncio.gather(
        *(w.send(origin_s, lambda: 0 < now_s() - CALM_S < CUT_S) for w in team)
    )
    await asyncio.sleep(-now_s())
    before_s = sum(sum(p.cpu_times()[:2]) for p in processes())
    while now_s() < CALM_S:
        for wearer in team:
            wearer.note_scores(origin_s)
        await asyncio.sleep(0.05)
    for wearer in team:
        wearer.stop_noting()
    cores = (sum(sum(p.cpu_times()[:2]) for p in processes()) - before_s) / CALM_S
    megabytes = sum(p.memory_info().rss for p in processes()) / 1e6
    print(file=app.stdin, flush=True)
    delays_s = [delay_s for wearer in team for delay_s in wearer.delays_s]
    print(
        f"{count} vests, {len(delays_s)} scores: a median {np.median(delays_s):.2f} s after their"
        f" package, and {max(delays_s):.2f} s at worst.\nThe app used {cores:.2f} cores and"
        f" {megabytes:.0f} MB; the window was held {1000 * float(app.stdout.readline()):.0f} ms at"
        " most.",
        flush=True,
    )
    await asyncio.sleep(CALM_S + CUT_S - now_s())
    print(
        f"After a cut of {CUT_S} s, all had caught up in {await caught_up(CALM_S + CUT_S):.1f} s."
    )

    await asyncio.sleep(KILL_AT_S + 0.06 - now_s())  # while packages are on their way in
    for process in processes():
        with suppress(psutil.NoSuchProcess):
            process.kill()
    await asyncio.sleep(DEAD_S)
    lost = 0
    for wearer in team:
        with LinkedSession(wearer.path) as session:
            lost += sum(not session.package("vest", n) for n in range(len(wearer.acknowledged)))
    restarted_s = now_s()
    app, _ = await asyncio.to_thread(open_window, folder, 0)
    await caught_up(KILL_AT_S + DEAD_S)
    print(
        f"Killed: {lost} acknowledged packages were lost, and all had caught up"
        f" {now_s() - restarted_s:.1f} s after the restart."
    )
    await sending
    print(file=app.stdin, flush=True)
    print(f"Rejoining, the window was held {1000 * float(app.stdout.readline()):.0f} ms at most.")
    app.communicate()
    print(
        f"{sum(wearer.is_whole() for wearer in team)} of {count} sessions hold just what was sent,"
        f" with the scores of offline scoring; {sum(len(w.sent) for w in team)} packages in all."
    )


if __name__ == "__main__":
    if sys.argv[1:2] == ["window"]:
        window(sys.argv[2], int(sys.argv[3]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(
                XDG_DATA_HOME=scratch, XDG_CONFIG_HOME=scratch, QT_QPA_PLATFORM="offscreen"
            )
            asyncio.run(measure(f"{scratch}/study", int((sys.argv[1:] or [25])[0])))
