"""Plain words for what a protocol's file calls its kinds, fields and choices."""

import re

from protocol.mistakes import ProtocolError
from workflows.protocols.fields import shown

_LIMIT = r"(?:(?<=is )|(?<=at most )|(?<=at least ))\d+(?=;|$)"

# In the order of the form. A field that is not listed comes after these, under its own name.
FIRST = {
    "kind": "Kind",
    "title": "Title",
    "name": "Name in the results",
    "description": "Description",
    "language": "Written in",
    "debrief": "Said at the end",
    "condition": "Counts as",
    "order": "Order",
    "file": "File",
    "question": "Question",
    "text": "Question",
    "seconds": "Length",
    "longest_seconds": "At the longest",
    "usual_seconds": "Usual length",
    "temperature_c": "Water, in °C",
    "rewarm_seconds": "Rewarming before it",
    "practice_trials": "Practice trials",
    "start": "Count down from",
    "step": "In steps of",
    "points": "Points",
    "low": "Low end",
    "high": "High end",
    "options": "Options, one to a line",
    "until_settled": "Wait until the body has settled",
    "dial": "They rate it on a dial as it goes",
    "questions": "Questions",
    "about": "The answers are about",
    "rows": "Rows",
    "screening": "Your health questions, one to a line",
    "instruction": "Shown to the participant",
    "say": "Said aloud",
    "ratings": "Afterwards they rate",
}
MORE = {
    "passage": "Text to read aloud",
    "picture": "Picture to rest with",
    "hint": "Note for the supervisor",
    "dial_question": "The dial’s question",
    "dial_low": "The dial’s low end",
    "dial_high": "The dial’s high end",
    "dial_name": "The dial’s name in the results",
    "baseline": "Use as a baseline",
    "microphone": "Record the voice",
    "score_voice": "Score the voice",
    "starts_at_once": "Start without the supervisor",
    "may_end_early": "The supervisor may end it early",
    "music": "Play the study’s music",
    "out_of_range": "The sensor may go out of range",
}
_CHOICES = {
    "timed": "Timed step",
    "stroop": "Stroop test",
    "activity": "Physical activity",
    "audio": "Sound",
    "spoken": "Spoken answer",
    "block": "Block of steps",
    "fixed": "As listed",
    "latin_square": "Counterbalanced (Latin square)",
    "yes_no": "Yes or no",
    "text": "Typed answer",
    "slider": "Slider, 0 to 100",
    "valence": "Valence manikins",
    "arousal": "Arousal manikins",
    "dominance": "Dominance manikins",
    "None": "No",
    "False": "No",
    "True": "Yes",
}


def caption_of(key: str) -> str:
    return FIRST.get(key) or MORE.get(key) or _plain(key)


def choice_words(value: object) -> str:
    return _CHOICES.get(str(value)) or _plain(str(value))


def worded(mistake: ProtocolError) -> str:
    """With the form's captions in place of the file's names."""
    problem = re.sub(r"^questions (\d+) (\w+) (?=is )", r"In question \1, “\2” ", mistake.problem)
    problem = re.sub(r"^questions (?=\d)", "Question ", problem)
    problem = problem.replace("than seconds", "than the least length")
    if mistake.field and str(mistake.field[-1]).endswith("seconds"):
        problem = re.sub(_LIMIT, lambda number: shown(float(number[0]), "time"), problem)
    for key in (key for key in FIRST | MORE if "_" in key or key in mistake.field):
        problem = re.sub(
            rf"(^|(?<=, )|“|(?=\w+_))\b{key}\b”?", f"“{caption_of(key)}”", problem, count=1
        )
    return f"▲ {problem[:1].upper()}{problem[1:]}."


def _plain(name: str) -> str:
    return name if "{" in name else name.replace("_", " ").capitalize()
