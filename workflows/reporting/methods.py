"""A methods paragraph, in which every sentence follows from what the sessions hold."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from itertools import groupby
from statistics import fmean, median

from processing.model_set import ModelSet
from study.events import Step
from study.field import MESSAGE, REPORT
from workflows.analysis.device_rate import goes_by_device
from workflows.pages import Block, Heading, Styled
from workflows.reporting.asking import shown_and_asked
from workflows.reporting.conduct import Conduct
from workflows.wording import counted, listed

_MOST_ORDERS, _MOST_NAMED, _MOST_IN_A_BLOCK = 3, 40, 8
_ORDERS = {
    "latin_square": "counterbalanced across participants by a Latin square (Williams, 1949)",
    "shuffled": "shuffled for each session",
}
_KINDS = {"audio": "sound", "spoken": "spoken answer", "recovery": "recovery period"}
_KINDS |= {kind: kind for kind in ("video", "picture", "questionnaire")}
_CORRECTIONS = {
    "beat_added": ("added", "beat"),
    "beat_removed": ("removed", "beat"),
    "step_times": ("retimed", "step"),
    "rating": ("corrected", "rating"),
    "excluded_stretch": ("excluded", "signal segment"),
    "excluded_attempt": ("excluded", "task attempt"),
}


def methods(
    opening: str,
    sessions: Sequence[Conduct],
    models: ModelSet | None,
    closing: str = "",
    *,
    simulated: bool,
) -> list[Block]:
    """`models` is None if nothing was scored."""
    sentences = [
        "SIMULATED DATA, NOT FOR PUBLICATION." * simulated,
        opening,
        *_procedure(sessions),
        *_field(sessions),
        *shown_and_asked(sessions),
        *_ratings(sessions),
        *_signals(sessions),
        *_departures(sessions),
        *(_model(models, sessions) if models else ()),
        closing,
        _software(sessions),
    ]
    advice = "Written from the sessions’ own logs. Add recruitment and ethics approval."
    return [
        Heading("Methods"),
        Styled(advice, "small"),
        Styled(" ".join(filter(None, sentences)), "quote"),
    ]


def _procedure(sessions: Sequence[Conduct]) -> Iterator[str]:
    """An order is spelt out only if it brings a new step."""
    by_order: dict[tuple[str, ...], list[Conduct]] = {}
    for session in sessions:
        if session.steps and not session.team:
            names = (name for part in _parts(session) for name in sorted(s.name for s in part))
            by_order.setdefault(tuple(names), []).append(session)
    named, spelt, others = set[str](), 0, 0
    for order, alike in sorted(by_order.items(), key=lambda item: (-len(item[1]), -len(item[0]))):
        if named.issuperset(order) or spelt == _MOST_ORDERS:
            others += len(alike)
            continue
        named, spelt = named | set(order), spelt + 1
        steps = listed([_part(part, alike) for part in _parts(alike[0])], _MOST_NAMED)
        where = (
            "The" if len(alike) == len(sessions) else f"In {counted(len(alike), 'session')}, the"
        )
        yield f"{where} steps ran in this order: {steps}."
    if others:
        yield f"In {counted(others, 'further session')}, the steps or their order differed."
    if waters_c := [celsius for session in sessions for celsius in session.waters_c]:
        yield (
            f"The cold water measured {fmean(waters_c):.1f} °C on average ({min(waters_c):.1f} to"
            f" {max(waters_c):.1f} °C, {counted(len(waters_c), 'reading')})."
        )


def _field(sessions: Sequence[Conduct]) -> Iterator[str]:
    if wearers := [session for session in sessions if session.team]:
        sent = sum((session.own_accord for session in wearers), Counter[str]())
        yield (
            f"In {counted(len(wearers), 'session')} in the field, wearers followed no protocol. At"
            f" times of their own choosing they sent {counted(sent[MESSAGE], 'voice message')} and"
            f" {counted(sent[REPORT], 'rating')} of their stress from 0 to 100."
        )


def _parts(session: Conduct) -> list[list[Step]]:
    """A block's steps stay together, so that its many orders count as one."""
    runs = groupby(session.steps, lambda step: id(session.blocks.get(step.name, step)))
    return [list(steps) for _, steps in runs]


def _part(steps: Sequence[Step], sessions: Sequence[Conduct]) -> str:
    if len(steps) == 1:
        return _step(steps[0], sessions)
    named = [_step(step, sessions) for step in steps]
    if len(steps) > _MOST_IN_A_BLOCK:
        kinds = Counter(_KINDS.get(s.kind, f"{s.kind.replace('_', ' ')} step") for s in steps)
        named = [counted(count, kind) for kind, count in kinds.items()]
    blocks = filter(None, (session.blocks.get(steps[0].name) for session in sessions))
    orders = dict.fromkeys(
        " and in part ".join(words for key, words in _ORDERS.items() if key in block.orders())
        or "fixed"
        for block in blocks
    )
    return f"a block whose order was {' or '.join(orders)} ({listed(named)})"


def _step(step: Step, sessions: Sequence[Conduct]) -> str:
    lengths_s = sorted(round(session.lengths_s[step.name]) for session in sessions)
    length = f"{median(lengths_s):.0f} s"
    if lengths_s[-1] - lengths_s[0] > 1:
        length = f"median {length}, range {lengths_s[0]}–{lengths_s[-1]} s"
    details = dict.fromkeys(s.details[step.name] for s in sessions if step.name in s.details)
    return f"{step.title or step.name} ({'; '.join(filter(None, [length, ' or '.join(details)]))})"


def _ratings(sessions: Sequence[Conduct]) -> Iterator[str]:
    for scale, wording in dict.fromkeys(pair for s in sessions for pair in s.scales.items()):
        rated = dict.fromkeys(
            step.title or step.name
            for session in sessions
            for step in session.steps
            if scale in step.ratings and session.scales.get(scale) == wording
        )
        steps = listed(list(rated), _MOST_NAMED)
        if rated and wording:
            question, low, high = wording
            yield (
                f"Participants rated {scale} (“{question}”) on a visual analogue scale from 0"
                f" (“{low}”) to 100 (“{high}”) after {steps}."
            )
        elif rated:
            yield f"Self-reports of {scale} for {steps} are expressed from 0 to 100."


def _signals(sessions: Sequence[Conduct]) -> Iterator[str]:
    sources = Counter(source for session in sessions for source in dict.fromkeys(session.sources))
    named = [
        source + f" in {counted(count, 'session')}" * (count < len(sessions))
        for source, count in sources.most_common()
    ]
    if named:
        yield f"The signals were {'; '.join(named)}."
    channels = _channels(sessions)
    if "ecg" in channels:
        yield "Heartbeats were detected in the ECG by a method based on Pan and Tompkins (1985)."
    if "bvp" in channels:
        yield (
            "With no chest sensor, heart rate was followed through the spectra of the pulse, and"
            " beats were taken from its clean stretches."
        )
    if "eda" in channels:
        yield (
            "Skin conductance was filtered as by Miranda et al. (2022), and a rise of 0.01 µS or"
            " more within 1 to 6 s counted as a response."
        )
    if channels & {"ecg", "rr", "bvp"}:
        yield (
            "Measures from heartbeats, such as RMSSD, used normal intervals only, leaving out those"
            " around premature or missed beats, and any minute with too much noise or loss."
        )
    if by_device := sum(goes_by_device(session.channels) for session in sessions):
        where = f" in {counted(by_device, 'session')}" * (by_device < len(sessions))
        yield f"Heart rate was the device’s own estimate{where}."
    if "resp" in channels:
        yield "Breaths were detected by a method based on Khodadad et al. (2018)."
    if channels & {"ecg", "rr", "bvp", "hr", "resp"}:
        baselines = dict.fromkeys(map(_baseline, sessions))
        if known := list(filter(None, baselines)):
            yield f"Changes are relative to {' or '.join(known)}."


def _baseline(session: Conduct) -> str:
    if session.guided:
        has_one = any(step.baseline == "silent" for step in session.steps)
        if session.borrowed_baseline and not has_one:
            return "a resting baseline from the participant’s earlier session"
        return "the participant’s silent resting baseline" * has_one
    if any(step.baseline or step.label == 0 for step in session.steps):
        return "the first minute of the first rest (all of it, if under 105 s)"
    return "the recording’s first minute"


def _departures(sessions: Sequence[Conduct]) -> Iterator[str]:
    if guided := [session for session in sessions if session.guided]:
        count = sum(session.deviations for session in guided)
        early = sum(session.outcome != "completed" for session in guided)
        yield (
            f"The software logged {counted(count, 'protocol deviation')}"
            + f", and {counted(early, 'session')} ended early" * bool(early)
            + "."
        )
    made = sum((session.corrections for session in sessions), Counter[str]())
    done = [
        f"{verb} {counted(made[kind], noun)}"
        for kind, (verb, noun) in _CORRECTIONS.items()
        if made[kind]
    ]
    yield (
        f"On review, an analyst {listed(done)}." if done else "No corrections were made on review."
    )


def _model(models: ModelSet, sessions: Sequence[Conduct]) -> Iterator[str]:
    voice = "audio" in _channels(sessions)
    at_wrist = {bool(models.wrist) and s.wrist_alone for s in sessions if s.channels - {"audio"}}
    parts = {
        "a model of the body’s signals": False in at_wrist and models.body.card,
        "a model of the wrist’s signals": True in at_wrist and models.wrist and models.wrist.card,
        "a model of the voice": voice and models.voice.card,
    }
    used = [
        f"{name}, trained on {card.learned_from}"
        + f" ({'; '.join(card.credits)})" * bool(card.credits)
        for name, card in parts.items()
        if card
    ]
    if used:
        yield f"Stress was predicted from 0 to 100 by {', and by '.join(used)}."


def _software(sessions: Sequence[Conduct]) -> str:
    now = version("stresslab")
    recorders = sorted({session.app_version for session in sessions} - {""})
    if recorders == [now] and all(session.app_version for session in sessions):
        return f"Sessions were recorded and analysed with Stresslab {now}."
    recorded = f" Sessions that it recorded used version {listed(recorders)}." * bool(recorders)
    return f"Data were analysed with Stresslab {now}.{recorded}"


def _channels(sessions: Iterable[Conduct]) -> set[str]:
    return {channel for session in sessions for channel in session.channels}
