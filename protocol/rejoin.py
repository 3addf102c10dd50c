"""Working out from a session's log where its protocol stood when it was cut off."""

from collections.abc import Sequence
from dataclasses import dataclass

from protocol.definition import Protocol
from protocol.kinds.base import StepSpec
from protocol.kinds.cold_water import FALSE_START_S
from protocol.run import Run
from study.events import Event, hand_is_in, steps_from


@dataclass(frozen=True)
class Standing:
    remaining: list[StepSpec]
    last: StepSpec | None  # the latest step to have begun
    unrated: list[str]  # that step's scales that were still to be asked
    hand_in_water: bool
    in_emergency: bool
    ending: str | None
    muted: bool


def restore(run: Run, protocol: Protocol, events: Sequence[Event]) -> Standing:
    """Put the run back as it was, and log the end of the step that was cut off."""
    specs = {step.name: step for step in protocol.steps}
    steps, latest = steps_from(events), {event.kind: n for n, event in enumerate(events)}

    def stands(kind: str, until: str) -> bool:
        return latest.get(kind, -1) > latest.get(until, -1)

    ending, current = None, ""
    for number, event in enumerate(events):
        details = event.details
        match event.kind:
            case "step_start":
                current = details["name"]
                run.attempts[current] = details["attempt"]
            case "step_end":
                run.outcomes[details["name"]] = details["outcome"]
            case "adverse_event" if hand_is_in(events[:number]):
                run.ruled_out.add("cold_water")
            case "step_left_out":
                run.outcomes.setdefault(details["name"], details["outcome"])
            case "screening":
                run.note_screening(specs[details["step"]], passed=details["passed"])
            case "hand_in":
                run.spent.add(current)
            case "hand_out":
                run.hand_out_s = event.time_s
                if (details["immersed_s"] or FALSE_START_S) < FALSE_START_S:
                    run.spent.discard(current)
            case "stop":
                ending = ending or "stopped"
            case "emergency_over" if not details["went_on"]:
                ending = "emergency"

    last = steps[-1] if steps else None
    if last and last.end_s is None:
        run.outcomes[last.name] = "interrupted"
        since = [event for event in events if event.time_s >= last.start_s]
        cut_s = next((e for e in since if e.kind == "conductor_lost"), since[-1]).time_s
        run.log_at(cut_s, "step_end", name=last.name, outcome="interrupted")
    remaining = [
        step
        for step in protocol.steps
        if _is_still_to_do(step, run.outcomes.get(step.name)) and step.name not in run.spent
    ]
    rated_next = last and (last.outcome in ("completed", "skipped") or last.name in run.spent)
    return Standing(
        remaining=[] if ending else remaining,
        last=specs[last.name] if last else None,
        unrated=[s for s in specs[last.name].ratings if s not in last.ratings]
        if last and rated_next and not ending and last.outcome != "emergency"
        else [],
        hand_in_water=hand_is_in(events),
        in_emergency=stands("adverse_event", until="emergency_over"),
        ending=ending,
        muted=stands("mute", until="unmute"),
    )


def _is_still_to_do(step: StepSpec, outcome: str | None) -> bool:
    lost_baseline = outcome == "emergency" and step.baseline is not None
    return lost_baseline or outcome in (None, "repeated", "interrupted")
