"""The tables that follow from a session's log. Times are seconds from the session's start."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace

from study.events import EXCLUDED, Event, Step
from study.formats.bids_layout import EVENT_DETAILS, TRIAL_DETAILS, VISIT_NOTES, joined
from study.session.corrected import CorrectedSession
from study.signals import Stream
from workflows.describe import outcome
from workflows.deviations import deviations
from workflows.export.tables import Column, Row, Table
from workflows.export.visits import Visit, without_addresses
from workflows.sharing import OLDEST_AGE

PARTICIPANT = {"participant": Column("The participant’s code")}
WHO = PARTICIPANT | {
    "visit": Column("Which of their visits, from 1"),
    "simulated": Column("1 if the data were made by a program and are not a person’s, else 0"),
}
PERSON = {
    "group": Column("The group that the study put them in"),
    "age": Column(f"Their age; {OLDEST_AGE} stands for {OLDEST_AGE} or more", "year"),
    "sex": Column("Their sex"),
    "handedness": Column("Their stronger hand"),
}
STARTED_AT = {"started_at": Column("When the session began; missing unless dates were asked for")}
WHICH_STEP = {
    "step_number": Column("The attempt’s place in the session, from 1"),
    "step": Column("The step’s name in the protocol"),
    "attempt": Column("1, or more where the step was repeated"),
}
TIME = {"time_s": Column("When it happened, from the session’s start", "s")}
STEP_TIMES = {
    "start_s": Column("When the step began, from the session’s start", "s"),
    "end_s": Column("When the step ended; missing if the session was cut off in it", "s"),
}
STEP_FACTS = {
    "title": Column("The step’s title"),
    "kind": Column("The kind of step, such as timed, stroop or cold_water"),
    "condition": Column("rest, neutral, stress or exercise"),
    "baseline": Column("silent or speaking, if the step is that baseline"),
    "microphone": Column("1 if the protocol records the voice in this step, else 0"),
    "score_voice": Column("0 if it is someone else who speaks, else 1"),
    "out_of_range": Column("1 if the sensor’s link was expected to drop, else 0"),
    "until_settled": Column("1 if it waited for the body to settle, else 0"),
    "outcome": Column("How it ended, such as completed, skipped, or excluded by an analyst"),
    "label": Column("The stress, from 0 to 1, that an imported table gave the step"),
}
_NOT_ASKED = "missing unless notes were asked for"
# Measurements, which an exclusion voids.
_OF_A_STEP = "water", "hand_in", "first_pain", "hand_out", "stimulus_onset", "recovery_end"

PARTICIPANTS = Table(
    "participants",
    "A row for each participant.",
    PARTICIPANT | PERSON | {"simulated": Column("1 if any of their visits is simulated, else 0")},
)
SESSIONS = Table(
    "sessions",
    "A row for each visit.",
    WHO
    | STARTED_AT
    | {
        "protocol": Column("The protocol’s name; missing if none was followed"),
        "language": Column("The code of the participant’s language; missing with no protocol"),
        "position": Column(
            "Their place, from 0, which picks their row of each Latin square; missing with none"
        ),
        "rehearsal": Column("1 if the answers were scripted, else 0"),
        "outcome": Column("How the session ended"),
        "length_s": Column("How long it lasted", "s"),
    }
    | {name: Column(f"{name.capitalize()}, as typed; {_NOT_ASKED}") for name in VISIT_NOTES}
    | {"sleep_h": Column(f"Sleep the night before; {_NOT_ASKED}", "h")},
)
STEPS = Table(
    "steps",
    "A row for each attempt at a step.",
    WHO | WHICH_STEP | STEP_TIMES | STEP_FACTS | {"paused_s": Column("Time spent paused", "s")},
)
WHY_MISSING = Column(
    "declined by the participant, skipped by the supervisor, cut_off by the step’s end, or, of a"
    " dial, untouched"
)
RATINGS = Table(
    "ratings",
    "A row for each self-report that was asked for.",
    WHO
    | WHICH_STEP
    | TIME
    | {
        "scale": Column("What was rated: stress, pain or exertion"),
        "value": Column("The self-report, from 0 to 100"),
        "why_missing": WHY_MISSING,
        "question": Column("The question, and the words at 0 and at 100"),
        "latency_s": Column("How long the answer took", "s"),
    },
)
TRIALS = Table(
    "trials",
    "A row for each Stroop word and each subtraction. Excluded attempts have none.",
    WHO
    | WHICH_STEP
    | {
        "trial_type": Column("stroop_trial or subtraction_answer"),
        "time_s": Column("When the trial ended, from the session’s start", "s"),
        "scheduled_s": Column("When the word was due; missing for the first of a run", "s"),
        "onset_s": Column("When the word appeared", "s"),
        "practice": Column("1 for a practice trial, else 0"),
        "mode": Column("Whether the answer was spoken or keyed"),
        "word": Column("The word that was shown"),
        "ink": Column("Its colour, which is the right answer"),
        "deadline_s": Column("The time allowed", "s"),
        "answer": Column("The colour that was keyed"),
        "expected": Column("The right result of the subtraction"),
        "right": Column("1 if right, 0 if wrong or too slow; missing if it was cut short"),
        "latency_s": Column("Until the key press; for a spoken answer, the supervisor’s", "s"),
    },
)
EVENTS = Table(
    "events",
    "A row for each pause, marker, note, other act of the supervisor, and onset of a stimulus.",
    WHO
    | WHICH_STEP
    | TIME
    | {
        "event": Column(f"One of: pause, {', '.join(EVENT_DETAILS)}"),
        "end_s": Column("When a pause ended; missing if it never did", "s"),
        "reason": Column("What caused a pause"),
        "text": Column(f"The words of a note or a marker; {_NOT_ASKED}"),
        "about_s": Column("When the supervisor began to write the note", "s"),
        "outcome": Column("How the session ended, or why a step never began"),
        "when": Column("Whether the water was measured before or after the immersion"),
        "temperature_c": Column("The water’s temperature", "°C"),
        "in_range": Column("1 if that was as the protocol demands, else 0"),
        "hand": Column("The hand that went in"),
        "circulated": Column("1 if the water was circulated, else 0"),
        "limit_s": Column("The longest immersion allowed", "s"),
        "after_s": Column("From the hand going in to the first pain", "s"),
        "immersed_s": Column("How long the hand was in the water", "s"),
        "early": Column("1 if it came out before the limit, else 0"),
        "file": Column("The stimulus’s name in the protocol"),
        "kind": Column("video, audio or picture"),
        "length_s": Column("The stimulus’s whole length", "s"),
        "ended_by": Column("What ended a recovery: settled (the body had), cap or supervisor"),
    },
)
DEVIATIONS = Table(
    "deviations",
    "A row for each departure from the protocol, and each fault.",
    WHO
    | TIME
    | {
        "step": WHICH_STEP["step"],
        "kind": Column("The kind of event"),
        "reason": Column("What happened, in the program’s words"),
        "usable": Column("1 if that attempt still completed with enough signal, else 0"),
    },
)
CORRECTIONS = Table(
    "corrections",
    "A row for each analyst’s correction that stands. The other tables already obey them.",
    WHO
    | {
        "kind": Column("What was corrected"),
        "step": WHICH_STEP["step"],
        "attempt": WHICH_STEP["attempt"],
        "time_s": Column("The time of the beat that was added or removed", "s"),
        "start_s": Column("The step’s new start, or that of the excluded stretch", "s"),
        "end_s": Column("The step’s new end, or that of the excluded stretch", "s"),
        "stream": Column("The signal that was excluded; missing for all of them"),
        "scale": Column("The self-report that was corrected"),
        "value": Column("Its new value, from 0 to 100"),
        "reason": Column(f"Why, as typed; {_NOT_ASKED}"),
        "made_at": Column("When it was made; missing unless dates were asked for"),
    },
)


def which_step(number: int, step: Step) -> Row:
    return {"step_number": number, "step": step.name, "attempt": step.attempt}


def person_row(visit: Visit) -> Row:
    person = visit.person
    age = None if person.age is None else min(person.age, OLDEST_AGE)
    return person.model_dump(include=set(PERSON)) | {"participant": person.code, "age": age}


def people_rows(visits: Iterable[Visit]) -> list[Row]:
    rows: dict[str, Row] = {}
    for visit in sorted(visits, key=lambda visit: (visit.person.code, visit.simulated)):
        marks = {"participant_id": f"sub-{visit.label}", "simulated": visit.simulated}
        rows[visit.label] = {**person_row(visit), **marks}
    return list(rows.values())


def rows_of(
    rows: Callable[[Visit, CorrectedSession], Iterable[Row]],
    visit: Visit,
    session: CorrectedSession,
) -> list[Row]:
    """Each says whose it is."""
    return [{**row, **visit.who} for row in rows(visit, session)]


def session_rows(visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    header = session.header
    yield (header.visit_notes if visit.included.notes else {}) | {
        "started_at": visit.started_at,
        "protocol": header.protocol_name,
        "language": header.language if header.protocol_name else None,
        "position": header.position,
        "rehearsal": header.rehearsal,
        "outcome": outcome(session),
        "length_s": session.end_s(),
    }


def step_rows(_visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    for number, step in enumerate(session.steps(), start=1):
        paused_s = sum((end_s or session.end_s()) - start_s for start_s, end_s in step.pauses)
        yield {**asdict(step), **which_step(number, step), "paused_s": paused_s}


def rating_rows(_visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    asked = {(n, e.details["scale"]): e for n, e in by_step(session) if e.kind == "rating"}
    for number, step in enumerate(session.steps(), start=1):
        for scale, value in step.ratings.items():
            event = asked.get((number, scale), Event(step.end_s or step.start_s, "rating"))
            yield {
                **which_step(number, step),
                "time_s": event.time_s,
                "scale": scale,
                "value": value,
                "why_missing": event.details.get("why_missing") if value is None else None,
                "question": joined(event.details.get("wording", [])),
                "latency_s": event.details.get("latency_s"),
            }


def trial_rows(_visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    steps = session.steps()
    for number, event in by_step(session):
        if event.kind in TRIAL_DETAILS and number and steps[number - 1].outcome != EXCLUDED:
            facts = {name: event.details.get(name) for name in TRIAL_DETAILS[event.kind]}
            when = {"trial_type": event.kind, "time_s": event.time_s}
            yield {**facts, **which_step(number, steps[number - 1]), **when}


def event_rows(visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    steps, rows = session.steps(), list[Row]()
    reasons = {e.time_s: e.details.get("reason") for e in session.events() if e.kind == "pause"}
    for number, step in enumerate(steps, start=1):
        for start_s, end_s in step.pauses:
            pause = {"end_s": end_s, "reason": reasons.get(start_s)}
            rows.append({**which_step(number, step), "time_s": start_s, "event": "pause", **pause})
    for number, event in by_step(session):
        if event.kind not in EVENT_DETAILS or (event.kind == "note" and not visit.included.notes):
            continue
        row = {name: event.details.get(name) for name in EVENT_DETAILS[event.kind]}
        row["step"] = row.pop("name", row.get("step"))
        row["ended_by"] = row.pop("by", None)  # SPSS keeps that word for itself
        if not visit.included.notes:
            row.pop("text", None)
        if event.kind in _OF_A_STEP and number:
            if steps[number - 1].outcome == EXCLUDED:
                continue
            row |= which_step(number, steps[number - 1])
        rows.append(row | {"time_s": event.time_s, "event": event.kind})
    yield from sorted(rows, key=lambda row: row["time_s"])


def deviation_rows(_visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    outside = without_addresses(session)
    for deviation in deviations(session):
        if deviation.kind == "stream_stalled":
            words = deviation.reason.split(" ")
            reason = " ".join(_name_outside(word, outside) for word in words)
            deviation = replace(deviation, reason=reason)
        yield asdict(deviation)


def correction_rows(visit: Visit, session: CorrectedSession) -> Iterator[Row]:
    hidden = {"reason": not visit.included.notes, "made_at": not visit.included.dates}
    outside = without_addresses(session)
    for correction in session.corrections.values():
        row = {name: value for name, value in correction if not hidden.get(name)}
        yield row | {"stream": _name_outside(row.get("stream", ""), outside)}


def _name_outside(name: str, outside: dict[str, tuple[str, Stream]]) -> str:
    return outside[name][0] if name in outside else name.partition("@")[0]


def by_step(session: CorrectedSession) -> Iterator[tuple[int, Event]]:
    """Each event with the number of the attempt that it belongs to, or 0."""
    steps, begun = session.steps(), 0
    for event in session.events():
        begun += event.kind == "step_start"
        details = event.details
        if details.get("practice") or details.get("when") == "before":  # these lead up to a step
            coming = steps[begun] if begun < len(steps) else Step("", 0)
            fits = (
                coming.kind == "stroop" if "practice" in details else coming.name == details["step"]
            )
            yield (begun + 1) * fits, event
        else:
            yield begun, event
