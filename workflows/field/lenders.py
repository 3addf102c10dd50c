"""The earlier sessions from which a wearer can borrow a baseline."""

from collections.abc import Sequence
from contextlib import suppress

from acquisition.sensors import MEASURE_NOBODY, split_spec
from study.errors import StresslabError
from study.folder import Study
from study.session.corrected import CorrectedSession
from study.session.schema import SUFFIX
from workflows.describe import origin_badge


def lenders(study: Study, code: str) -> dict[str, str]:
    """What to call each, by its file's name; the latest first."""
    found = []
    for path in study.folder_of(code).glob(f"*{SUFFIX}"):
        with suppress(StresslabError), CorrectedSession(path) as session:
            rests = [s for s in session.steps() if s.baseline == "silent" and s.end_s]
            if session.finished and session.streams() and (rests or not session.guided):
                day = f", {session.started_at:%d %b %Y}" if session.started_at else ""
                badge = origin_badge(session.origins())
                title = f"Visit {session.header.visit}{day}" + f" ({badge.lower()})" * bool(badge)
                found.append((session.header.visit, path.name, title))
    return {name: title for _, name, title in sorted(found, reverse=True)}


def check_lender(study: Study, code: str, name: str, devices: Sequence[str]) -> None:
    if name not in lenders(study, code):
        raise StresslabError(f"{code} has no finished session {name} with a baseline.")
    is_real = not devices or {split_spec(spec)[0] for spec in devices} - MEASURE_NOBODY
    with CorrectedSession(study.folder_of(code) / name) as session:
        if is_real and "simulated" in session.origins():
            raise StresslabError(f"{name} is simulated, and so is nobody’s baseline.")
