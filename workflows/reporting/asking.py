"""The methods paragraph's sentences on what participants were shown and asked."""

from collections import Counter
from collections.abc import Iterator, Sequence

from study.answers import Answer
from workflows.reporting.conduct import Conduct
from workflows.wording import counted, listed

_MOST_QUOTED = 25
_LANGUAGES = {"en": "English", "es": "Spanish", "it": "Italian", "de": "German"}
_FORMS = {
    "slider": "from 0 to 100",
    "dial": "continuously, on a dial from 0 to 100",
    "yes_no": "yes or no",
    "text": "typed",
    "choice": "one of {} options",
    "scale": "{} points",
}
_ENDINGS = {
    "settled": "when it had",
    "cap": "at the time limit",
    "supervisor": "on the supervisor’s decision",
}


def shown_and_asked(sessions: Sequence[Conduct]) -> Iterator[str]:
    languages = Counter(session.language for session in sessions if session.language)
    named = [
        _LANGUAGES.get(code, f"“{code}”")
        + f" in {counted(count, 'session')}" * (count < len(sessions))
        for code, count in languages.most_common()
    ]
    if named:
        yield f"The participants’ language was {listed(named)}."
    kinds = Counter(kind for kind, _ in set().union(*(session.stimuli for session in sessions)))
    if shown := [counted(count, f"{kind} file") for kind, count in sorted(kinds.items())]:
        yield f"The stimuli were {listed(shown)}."
    # The commonest language comes last, so that its wording is the one quoted.
    sessions = sorted(sessions, key=lambda session: languages[session.language])
    aloud = {written: shown for s in sessions for written, shown in s.asked_aloud.items()}
    if quoted := [f"“{question}”" for question in aloud.values()]:
        yield f"Participants answered aloud: {listed(quoted, _MOST_QUOTED)}."
    asked = {(a.question, a.step, a.options): a for s in sessions for a in s.answers}
    if quoted := list(dict.fromkeys(map(_question, asked.values()))):
        yield f"On the screen they were asked: {listed(quoted, _MOST_QUOTED)}."
    ended = sum((session.recoveries for session in sessions), Counter[str]())
    if ways := [
        f"{how} ({counted(ended[by], 'time')})" for by, how in _ENDINGS.items() if ended[by]
    ]:
        yield f"Recovery waited for the body to settle, and ended {listed(ways)}."


def _question(answer: Answer) -> str:
    form = _FORMS.get(answer.kind, "{}-point manikin").format(len(answer.options))
    return f"“{next(iter(answer.wording), answer.question)}” ({form})"
