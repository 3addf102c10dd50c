"""Taking continuous ratings from another tool's traces."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from study.annotation.project import Project
from study.annotation.records import Scale
from study.annotation.trace import Trace
from study.exchange.tiers import MERGED_RATERS, UNNAMED_ENDS, TraceTier
from workflows.annotation.import_report import HintNeededError
from workflows.annotation.placing import Placer
from workflows.annotation.rating_batch import RatingBatch
from workflows.wording import listed


def add_ratings(
    project: Project, placer: Placer, path: Path, tiers: Sequence[TraceTier]
) -> list[str]:
    """Each trace is cut to its recording's turns; a recording with none becomes one turn."""
    scale = project.plan().brief.scale
    tiers = [_as_nova_names_it(path, tier, scale) for tier in tiers]
    placer.roles |= {tier.speaker for tier in tiers}
    tiers = [t for t in tiers if t.rater not in MERGED_RATERS and not t.trace.is_empty]
    if not tiers:
        return [f"{path.name} holds no rater’s ratings."]
    if len(raters := list(dict.fromkeys(tier.rater for tier in tiers))) > 1:
        tiers = [tier for tier in tiers if placer.hints.wants(tier.rater)]
        if not tiers:
            raise HintNeededError(f"{path} has no such rater; choose from {listed(raters)}.")
    scale = _scale_for(project, path, tiers[0], placer)
    batch, alone = RatingBatch(project, placer, path), len({tier.media for tier in tiers}) == 1
    for tier in tiers:
        trace = _on_scale(path, tier, scale, placer)
        last_rated_s = trace.times_s[np.flatnonzero(~np.isnan(trace.values))[-1] + 1]
        track = placer.track_for(path, tier, float(last_rated_s), alone=alone)
        batch.add(
            track,
            placer.rater_for(path, replace(tier, name=tier.name or scale.name), track),
            tier.speaker,
            trace,
        )
    about_scale = ""
    if scale != (brief := project.plan().brief).scale:
        project.change_plan(brief=brief.model_copy(update={"scale": scale}))
        about_scale = (
            f" The study now uses its scale: {scale.name}, {scale.low:g} to {scale.high:g}."
        )
    elif (ends := placer.hints.ends or tiers[0].ends) and ends != (scale.low, scale.high):
        about_scale = f" Its {ends[0]:g} to {ends[1]:g} became {scale.low:g} to {scale.high:g}."
    return [f"{path.name}: {batch.save()}.{about_scale}"]


def _as_nova_names_it(path: Path, tier: TraceTier, scale: Scale) -> TraceTier:
    """NOVA's CSV keeps scheme, role and annotator only in the file's name, with dots between."""
    parts = path.stem.split(".")
    if tier.rater.casefold() == scale.name.casefold():  # a column named for what is rated
        tier = replace(tier, rater="")
    if tier.rater or len(parts) != 3 or parts[0].casefold() != scale.name.casefold():
        return tier
    return replace(tier, name=parts[0], speaker=parts[1], rater=parts[2])


def _scale_for(project: Project, path: Path, tier: TraceTier, placer: Placer) -> Scale:
    """The project's; or the file's, if nobody has chosen one or begun to use it."""
    scale = project.plan().brief.scale
    ours, theirs = scale.name.casefold(), tier.name.casefold()
    differs = (tier.name and ours not in theirs) or tier.end_labels != UNNAMED_ENDS
    if tier.ends and differs and scale == Scale() and not project.scale_is_in_use():
        name, low_label, high_label = (w[:60] for w in (tier.name or "rating", *tier.end_labels))
        low, high = tier.ends
        if not project.jobs():
            return Scale(name=name, low=low, high=high, low_label=low_label, high_label=high_label)
    what, same = tier.name, ours in theirs or theirs in ours
    if not what and tier.end_labels != UNNAMED_ENDS:
        what = " to ".join(tier.end_labels)
        same = ours in what.casefold() or tier.end_labels == (scale.low_label, scale.high_label)
    if not (same or placer.hints.ends):
        raise HintNeededError(
            f"{path} rates {what}, and this study {scale.name}; if they are the same, give the"
            " file’s range."
        )
    return scale


def _on_scale(path: Path, tier: TraceTier, scale: Scale, placer: Placer) -> Trace:
    values = tier.trace.values
    least, greatest = np.nanmin(values), np.nanmax(values)
    ends = placer.hints.ends or tier.ends
    low, high = ends or (scale.low, scale.high)
    slack = 0.01 * abs(high - low)
    outside = least < min(low, high) - slack or greatest > max(low, high) + slack
    # Ratings from 0 to 1, or 1 to 9, also fit between 0 and 100.
    too_small = not ends and 0 < max(-least, greatest) <= scale.width / 10
    if outside or too_small:
        stated = (
            f"its range of {low:g} to {high:g}" if ends else f"this study’s {low:g} to {high:g}"
        )
        raise HintNeededError(
            f"The ratings in {path} run from {least:g} to {greatest:g}, which does not suit"
            f" {stated}; give the range that they were made on."
        )
    if (low, high) != (scale.low, scale.high):
        values = scale.low + (values - low) * (scale.width / (high - low))
    return replace(tier.trace, values=values.clip(scale.low, scale.high))
