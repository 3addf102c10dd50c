"""One immersion of a hand in cold water, with the limits that keep it safe."""

from dataclasses import asdict, replace
from typing import Annotated

from pydantic import Field

from protocol.kinds.base import StepSpec
from protocol.prompts import Action, Message, Prompt, Script, Temperature, Water
from protocol.run import Run
from study.events import Condition

# A lab can add questions to these, and cannot take any away.
_SCREENING = (
    "Heart disease or high blood pressure",
    "Raynaud’s, poor circulation or past frostbite",
    "Fainting or seizures",
    "Hives or swelling from cold",
    "Diabetes or nerve damage",
    "Sickle cell disease",
    "Pregnancy, or age under 18",
    "A wound or fracture on that hand",
    "Chronic pain, or painkillers today",
)
_TOLERANCE_C = 1.0
MOST_IMMERSIONS = 4  # in one protocol
FALSE_START_S = 5.0
_STOP_SIGNS = "Stop at once on request, or for dizziness, pallor, nausea or chest pain."

_HAND_OUT = Action("hand_out", "Hand is out")
_IMMERSED = Message("Keep your hand in the water", "You may take it out at any time.")

TEST_ALARM = Action("test", "Test the alarm", "other")
TAKE_HAND_OUT = Prompt(
    Message("Take your hand out now"),
    say="Take your hand out now.",
    hint="The alarm sounds from the time limit until you confirm that the hand is out.",
    actions=(_HAND_OUT,),
    mood="alarm",
    usual_s=1,
)
SAFETY_LINES = (*_SCREENING, _IMMERSED.title, _IMMERSED.text)


class ColdWater(StepSpec):
    seconds: Annotated[float, Field(gt=0, le=180)] = 120
    temperature_c: Annotated[float, Field(ge=0, le=15)] = 2
    rewarm_seconds: Annotated[float, Field(ge=120, le=3600)] = 120  # since the last immersion
    screening: list[str] = []
    condition: Condition = "stress"

    def health_questions(self) -> list[str]:
        return [*_SCREENING, *self.screening]

    def script(self, run: Run) -> Script:
        if run.age is not None and run.age < 18:
            run.ruled_out.add(self.kind)
        if not (yield from run.screen(self)):
            return
        if run.hand_out_s is not None and run.hand_out_s + self.rewarm_seconds > run.now_s():
            run.ends_s = run.hand_out_s + self.rewarm_seconds
            yield Prompt(
                Message("Warm your hand", "Keep it wrapped in the towel."),
                hint="The hand must rewarm before it goes in again. This wait cannot be cut short.",
                until_s=run.ends_s,
            )
            run.ends_s = None
        yield from self._measure_water(run, "before")
        ready = Prompt(
            Message(self.title, self.instruction),
            say=self.say,
            hint=f"Press as the hand goes in. {_STOP_SIGNS}",
            actions=(Action("hand_in", "Hand is in"), TEST_ALARM),
            usual_s=3 + len(self.say.split()) / 3,
        )
        while (yield ready).action == TEST_ALARM.name:
            run.log("alarm_test")
        yield from self._immersion(run)
        run.end()
        yield from self._measure_water(run, "after")

    def _immersion(self, run: Run) -> Script:
        run.hand_in_s = run.start(self, self.seconds)
        # The recorder sounds the alarm from this event, so that a frozen window cannot delay it.
        run.log("hand_in", limit_s=self.seconds)
        prompt = Prompt(
            _IMMERSED,
            hint=_STOP_SIGNS,
            actions=(_HAND_OUT, Action("first_pain", "First pain", "other")),
            until_s=run.hand_in_s + self.seconds,
        )
        try:
            if (reply := (yield prompt)).action == "first_pain":
                run.log("first_pain", after_s=round(reply.time_s - run.hand_in_s, 3))
                reply = yield replace(prompt, actions=(_HAND_OUT,))
            if reply.action != _HAND_OUT.name:  # the limit, or the supervisor's Skip or Stop
                yield TAKE_HAND_OUT
        finally:
            run.hand_out_s = run.now_s()
            immersed_s, run.hand_in_s = run.hand_out_s - run.hand_in_s, None
            run.summary = {"immersed_s": round(immersed_s, 3), "early": immersed_s < self.seconds}
            run.log("hand_out", **run.summary)
            if immersed_s >= min(FALSE_START_S, self.seconds):
                run.spent.add(self.name)

    def _measure_water(self, run: Run, when: str) -> Script:
        before = when == "before"
        form = Temperature(self.temperature_c, _TOLERANCE_C, with_setup=before)
        reply = yield Prompt(
            Message(self.title if before else "Dry your hand", "One moment, please."),
            say="" if before else "Thank you. Please dry your hand and wrap it in the towel.",
            hint="Measure the water’s temperature.",
            actions=(Action("measured", "Save the temperature"),),
            form=form,
            usual_s=8,
        )
        if isinstance(water := reply.value, Water):
            in_range = form.accepts(water.temperature_c)
            run.log("water", step=self.name, when=when, in_range=in_range, **asdict(water))
