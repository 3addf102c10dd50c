"""Trying every part of an installation on a simulated person, with no hardware and no network.

It shows that the libraries, files and processes are there and work, and nothing about accuracy.
"""

import asyncio
import pkgutil
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import soundfile

from acquisition.libraries import lab_streaming_layer, portaudio
from acquisition.sensor import Situation
from acquisition.sensors.simulated import Simulated
from acquisition.sensors.simulated_voice import VOICE_RATE_HZ
from processing.features.voice import functionals
from processing.speech import RATE_HZ
from protocol.catalogue import language_names
from protocol.definition import load_protocol, protocol_files
from study.errors import StresslabError
from study.folder import Study
from study.formats import open_source
from study.live import local_folder
from study.progress import Progress, unwatched
from study.session.reader import Session
from study.stimuli import find_stimulus
from workflows.annotation.cutting import find_turns
from workflows.apart import run_apart
from workflows.conduct import Sitting, find_protocol
from workflows.doctor import Checks
from workflows.export.exporting import export_study
from workflows.field.demo import enlist
from workflows.field.link.page import phone_page
from workflows.field.link.sender import Invitation, Sender
from workflows.field.players import Player
from workflows.field.watch import Watch
from workflows.manual import manual_folder
from workflows.rehearse import rehearse
from workflows.reporting import write_report
from workflows.sharing import Included

_PACKAGES = "study", "protocol", "acquisition", "processing", "workflows"
# The code imports these only once it needs them.
_LATE_LIBRARIES = "bs4", "openpyxl", "PIL.JpegImagePlugin", "pyarrow.csv", "wakepy"
_PATIENCE_S = 90.0


@contextmanager
def scratch_study() -> Iterator[Study]:
    with tempfile.TemporaryDirectory(prefix="stresslab-", ignore_cleanup_errors=True) as folder:
        study = Study.open_or_create(Path(folder, "Étude d’essai"))
        try:
            yield study
        finally:
            shutil.rmtree(local_folder(study), ignore_errors=True)


def trials(study: Study) -> Checks:
    """In order: the later ones use the session that is recorded."""
    steps = {
        "Code": _load_code,
        "Files": _read_files,
        "Recording": _record,
        "Scoring": _read_scores,
        "Voice": _analyse_voice,
        "Training": _train,
        "Export": _export,
        "Report": _report,
        "Field": _watch,
    }
    return {name: partial(step, study) for name, step in steps.items()}


def import_all(package: str) -> int:
    """Returns how many modules that was. PyTorch is an extra, so those that need it are left."""
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    names = [module.name for module in found if not module.name.startswith("processing.deep.")]
    for name in names:
        import_module(name)
    return len(names)


def _expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise StresslabError(f"{otherwise}; install Stresslab again.")


def _load_code(_study: Study) -> str:
    from bleak.backends.client import get_platform_client_backend_type
    from bleak.backends.scanner import get_platform_scanner_backend_type

    count = sum(map(import_all, _PACKAGES))
    for name in _LATE_LIBRARIES:
        import_module(name)
    get_platform_client_backend_type()
    get_platform_scanner_backend_type()
    sound = portaudio().get_portaudio_version()[1].partition(",")[0]
    return f"{count} modules, Bluetooth, {sound} and LSL {lab_streaming_layer().library_version()}"


def _read_files(study: Study) -> str:
    protocols = list(map(load_protocol, protocol_files(study.protocols_folder).values()))
    languages, pages = language_names(study.languages_folder), list(manual_folder().glob("*.md"))
    _expect(protocols and len(languages) > 1 and pages, "Protocols, languages or pages are missing")
    return f"{len(protocols)} protocols, {len(languages)} languages, {len(pages)} pages of manual"


def _record(study: Study) -> str:
    sitting = Sitting(None, find_protocol(study, "short"), ["simulated"], seed=0, real_time=False)
    with Session(rehearse(study, sitting, 100, lambda _: None)) as session:
        _expect(session.finished and {"ecg", "audio"} <= {*session.streams()}, "Nothing was saved")
        return f"{session.end_s():.0f} s of {', '.join(session.streams())}"


def _session_in(study: Study) -> Session:
    _expect(sessions := study.sessions(), "No session was recorded")
    return Session(sessions[0])


def _read_scores(study: Study) -> str:
    with _session_in(study) as session:
        scores = session.scores()
    body, voice = (sum(part in score.modalities for score in scores) for part in ("body", "voice"))
    _expect(body and voice, f"The scorer gave {body} scores of the body and {voice} of the voice")
    return f"{body} live scores of the body and {voice} of the voice"


def _analyse_voice(study: Study) -> str:
    chunks = Simulated("voice", 0).chunks_until(8, Situation(speaking=True))
    file = study.folder / "voice.flac"
    soundfile.write(file, np.concatenate([chunk.samples for chunk in chunks]), VOICE_RATE_HZ)
    values = functionals(soundfile.read(file, RATE_HZ * 4, dtype="float32")[0])
    turns = find_turns(file)
    _expect(np.isfinite(values).all() and turns, "No speech was found")
    _expect(find_stimulus(study.folder, file.name, "audio").has_sound, "No clip can be played")
    return f"{len(values)} features; turns are found, and clips decode"


def _train(_study: Study) -> str:
    fits = list(run_apart(_fit_in_workers, unwatched))
    _expect(all(fits), "A learner learned nothing")
    return f"{len(fits)} learners, in worker processes"


def _fit_in_workers(progress: Progress) -> Iterator[bool]:
    from processing.learning.learners import LEARNERS
    from workflows.parallel import in_parallel

    return in_parallel([partial(_learns, name) for name in LEARNERS], 2, progress)


def _learns(name: str) -> bool:
    """Whether it finds a label that is plainly one of its features."""
    from processing.learning.examples import Example, Examples
    from processing.learning.learners import LEARNERS
    from processing.learning.predictors import Network

    rows = np.random.default_rng(0).random((80, 2))
    made_up = [Example(f"P{n % 8}", "", str(n), row[0], row, row) for n, row in enumerate(rows)]
    predictor = LEARNERS[name](rows, Examples.of(["label", "noise"], made_up))
    assert not isinstance(predictor, Network)
    return bool(np.corrcoef(predictor.predict(rows), rows[:, 0])[0, 1] > 0.8)


def _export(study: Study) -> str:
    for kind in ("bids", "edf"):
        export_study(study, study.folder.with_name(kind), kind, Included(rehearsals=True))
    edf = next(study.folder.with_name("edf").rglob("*.edf"))
    for path in (study.folder.with_name("bids"), edf):
        source = open_source([path])
        _expect(sum(1 for _ in source.blocks()) and "ecg" in source.streams, f"{path} is empty")
    return "BIDS and EDF+, each read back"


def _report(study: Study) -> str:
    with _session_in(study) as session:
        recorded, out = session.path, study.folder.with_name("report.html")
    write_report(recorded, out, Included(rehearsals=True))
    _expect(plots := out.read_text("utf-8").count("<img"), "The report has no plot")
    return f"A web page; plots: {plots}"


def _watch(study: Study) -> str:
    watch = Watch(study)

    def poll_until(done: Callable[[], object], otherwise: str) -> None:
        deadline = time.monotonic() + _PATIENCE_S
        while not done():
            _expect(time.monotonic() < deadline, watch.link_problem or otherwise)
            watch.poll()
            time.sleep(0.05)

    try:
        (invitation,), (wearer,) = enlist(watch, 1), watch.wearers
        poll_until(lambda: wearer.monitor and watch.link_is_listening(), "The link did not start")
        asyncio.run(asyncio.wait_for(_send_a_package(invitation), _PATIENCE_S))
        phone_page(study, wearer.ticket.header)
    finally:
        watch.finish()
        poll_until(lambda: watch.is_over, "The watch did not end")
        watch.close()
    with Session(wearer.recording.path) as session:
        _expect("ecg" in session.streams(), "The package was not saved")
        _expect(session.kept_model(), "The team’s scorer did not start")
    return "A package came over HTTPS, within this computer, and was saved"


async def _send_a_package(invitation: Invitation) -> None:
    async with Sender(invitation, "self-test") as sender:
        parcel = next(Player(Simulated("vest", 0)).parcels(time.time()))
        await asyncio.sleep(parcel.due_s)
        await sender.put(0, parcel.kind, parcel.body)
