"""A session's or a study's report: one web page that needs nothing else."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from study.copying import replacing
from study.documents import saving_in
from study.errors import StresslabError
from study.folder import Study, is_study
from study.handouts import note_handout
from study.progress import Progress, part_of, unwatched
from study.session.schema import SUFFIX
from workflows.apart import run_apart
from workflows.pages import as_html
from workflows.sharing import Included


def report_name(source: Path) -> str:
    return f"{source.resolve().name.removesuffix(SUFFIX)} report.html"


def write_report(
    source: Path, out: Path, included: Included, progress: Progress = unwatched
) -> list[str]:
    """Replaces `out`. Returns notes for the lab, which may name people whom the page does not."""
    if not source.exists():
        raise StresslabError(f"{source} is not there; give a study’s folder or a session’s file.")
    if out.suffix.lower() not in (".html", ".htm"):
        raise StresslabError(f"{out} is no name for a web page; give one that ends in .html.")
    ((page, people, notes),) = run_apart(partial(_compose, source, included), progress)
    # The page is written here, so that a job that is stopped leaves no draft of it.
    with saving_in(out.parent), replacing(out) as draft:
        draft.write_text(page, "utf-8", "replace")
        folder = source if source.is_dir() else source.resolve().parent.parent
        if is_study(folder):
            note_handout(folder, "report", out, people)
    return notes


def _compose(
    source: Path, included: Included, progress: Progress
) -> Iterator[tuple[str, list[str], list[str]]]:
    from workflows.reporting.session_page import session_page
    from workflows.reporting.study_page import study_page

    if source.is_dir():
        blocks, people, notes = study_page(Study(source), included, part_of(progress, 0, 0.95))
    else:
        blocks, people, notes = session_page(source, included, part_of(progress, 0, 0.95))
    yield as_html(Path(report_name(source)).stem, blocks), people, notes
