"""The rated turns that may be trained on or handed out."""

from functools import cache

from study.annotation.project import Project
from study.annotation.records import Track
from study.consent import Permission
from study.session.corrected import CorrectedSession
from study.signals import Span
from workflows.annotation.results import Results, TurnResult
from workflows.eligibility import why_left_out


def usable_for(project: Project, results: Results, purpose: Permission) -> list[TurnResult]:
    """Not those whose speaker refuses or is excluded, nor any in a stretch that is."""

    @cache
    def excluded(track: Track) -> list[Span]:
        path = project.study_folder / f"sub-{track.participant}" / track.session
        if not (track.session and path.is_file()):
            return []
        with CorrectedSession(path) as session:
            spans = session.excluded("audio")
        return [(a - track.session_start_s, b - track.session_start_s) for a, b in spans]

    owners = project.owners_of([result.turn for result in results.turns])
    return [
        result
        for result, people in zip(results.turns, owners, strict=True)
        if not any(why_left_out(p, purpose) or why_left_out(p, "voice") for p in people)
        and not any(
            a < result.turn.end_s and result.turn.start_s < b for a, b in excluded(result.track)
        )
    ]
