from functools import cache

import pytest

from protocol.definition import parse_protocol
from study.folder import Study
from study.progress import unwatched
from tests.workflows.export.planted import SECRET, plant
from workflows.analysis.session_figures import session_figures
from workflows.conduct import Sitting
from workflows.export.exporting import export_study
from workflows.rehearse import rehearse
from workflows.sharing import Included

_PROTOCOL = """format_version=1
title="Brief"
steps=[
{kind="timed",name="rest",title="Rest",seconds=62,condition="rest",baseline="silent"},
{kind="subtraction",name="sums",title="Sums",seconds=12,start=500,step=7,ratings=["stress"]},
]"""


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp(SECRET[1])
    study = Study.open_or_create(folder / "Pilot")
    plant(study)
    with pytest.MonkeyPatch.context() as patch:
        for kind in ("CONFIG", "DATA", "STATE"):
            patch.setenv(f"XDG_{kind}_HOME", str(folder))
        protocol = parse_protocol(_PROTOCOL, "brief")
        sitting = Sitting(None, protocol, ["simulated"], seed=1, real_time=False)
        rehearse(study, sitting, 10_000, lambda _: None)
    for path in study.sessions():  # cached here, which saves starting processes for it
        session_figures(path, None, unwatched)
    return study


@pytest.fixture(scope="session")
def exported(planted, tmp_path_factory):
    """The folder of an export of that study, with its rehearsal."""

    @cache
    def export(kind, *extras):
        asked = Included(rehearsals=True, **dict.fromkeys(extras, True))
        return export_study(planted, tmp_path_factory.mktemp(kind), kind, asked, jobs=1).folder

    return export
