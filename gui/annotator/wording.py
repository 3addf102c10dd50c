"""What the annotator is told at each stage."""

from workflows.annotation.desk import Desk
from workflows.annotation.practice import practice_lag_s

_INSTRUCTIONS = {
    "ready": "Press Space, and move the dial to follow the {name} in the voice.",
    "rating": "Follow the {name} in the voice.",
    "tail": "The sound is over. Finish your movement; Enter goes on.",
    "scoring": "Now set the dial to the {name} of this turn as a whole, and press Enter.",
    "silent": "This turn’s sound is missing or damaged. Flag it, and tell the study.",
    "finished": "",
}
_HUM = "Move the dial up as the hum gets higher and louder, and down as it falls."


def heading(desk: Desk) -> str:
    done, total = desk.progress
    if desk.practising:
        return "Practice"
    return "Finished" if desk.stage == "finished" else f"Turn {done + 1:,} of {total:,}"


def instruction(desk: Desk) -> str:
    if not desk.practising or desk.stage == "tail":
        return _INSTRUCTIONS[desk.stage].format(name=desk.scale.name)
    if desk.stage != "scoring":
        return "Press Space. " * (desk.stage == "ready") + _HUM
    if (lag_s := practice_lag_s(desk.rating.trace)) is None:
        return "Your line does not follow the hum’s dashed one. Press R to try again."
    return (
        f"The dashed line is the hum. You follow it about {lag_s:.1f} s later, which we allow for."
    )


def play_words(desk: Desk) -> str:
    if desk.playing:
        return "Stop"
    return "Replay" if desk.stage == "scoring" else "Play and rate"


def closing_words(total: int, *, by_pack: bool) -> str:
    if not total:
        return "You have no turns to rate just now."
    return "That was your last turn. Thank you." + by_pack * (
        "\n\nNow press “Save the file to send back”, and send that file to the study."
    )
