"""The kinds of step. A new one is one module here and one line in the table."""

from protocol.kinds.activity import Activity
from protocol.kinds.base import StepSpec
from protocol.kinds.cold_water import ColdWater
from protocol.kinds.questionnaire import Manikins, Questionnaire
from protocol.kinds.recovery import Recovery
from protocol.kinds.spoken import Spoken
from protocol.kinds.stimuli import Audio, Picture, Video
from protocol.kinds.stroop import Stroop
from protocol.kinds.subtraction import Subtraction
from protocol.kinds.timed import Timed

KINDS: dict[str, type[StepSpec]] = {
    "timed": Timed,
    "recovery": Recovery,
    "stroop": Stroop,
    "subtraction": Subtraction,
    "cold_water": ColdWater,
    "activity": Activity,
    "video": Video,
    "audio": Audio,
    "picture": Picture,
    "spoken": Spoken,
    "questionnaire": Questionnaire,
    "manikins": Manikins,
}
