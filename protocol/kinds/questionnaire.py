"""Questions that the participant answers on the screen, one at a time."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from protocol.kinds.base import Name, StepSpec, Words
from protocol.language import Language, Verbatim
from protocol.prompts import SKIP_THE_REST, Asking, Choice, Scale, Script, Typing
from protocol.run import Run

QuestionKind = Literal[
    "slider", "scale", "choice", "yes_no", "text", "valence", "arousal", "dominance"
]

# Each one's question and ends, unless the protocol words them itself. 1 is always the low end.
MANIKINS = {
    "valence": ("How pleasant or unpleasant did you feel?", "Unpleasant", "Pleasant"),
    "arousal": ("How calm or worked up did you feel?", "Very calm", "Very worked up"),
    "dominance": ("How much did you feel in control?", "No control", "Full control"),
}


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    kind: QuestionKind
    name: Name
    text: Words = ""
    options: Annotated[list[Words], Field(max_length=16)] = []  # of a choice
    points: Annotated[int, Field(ge=2, le=11)] = 9  # of a scale
    low: Words = ""
    high: Words = ""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.text.strip() and self.kind not in MANIKINS:
            raise ValueError("has no text; write the question")
        if self.kind == "choice" and len(set(self.options) - {""}) < max(2, len(self.options)):
            raise ValueError("needs two options or more, all different; correct them")
        if self.options and self.kind != "choice":
            raise ValueError("has options, which only a choice has; remove them")
        return self

    def for_language(self, language: Language) -> Self:
        """One that is written in that language keeps its own words, such as the German "Rest"."""
        if not language.is_written_in_it(self.text):
            return self
        ends = {"low": Verbatim(self.low), "high": Verbatim(self.high)}
        return self.model_copy(update=ends | {"options": list(map(Verbatim, self.options))})

    def display(self) -> Asking:
        if self.kind == "text":
            return Typing(self.name, self.text)
        if self.kind == "slider":
            return Scale(self.name, self.text, self.low, self.high)
        if self.kind in ("choice", "yes_no"):
            return Choice(self.name, self.text, tuple(self.options or ("Yes", "No")))
        manikin = self.kind if self.kind in MANIKINS else ""
        text, low, high = MANIKINS.get(manikin, ("", "", ""))
        points = tuple(range(1, 1 + (9 if manikin else self.points)))
        return Choice(
            self.name, self.text or text, points, self.low or low, self.high or high, manikin
        )


class Questionnaire(StepSpec):
    questions: Annotated[list[Question], Field(min_length=1, max_length=300)]
    about: list[str] = []  # the earlier steps whose signals these answers describe
    title: Words = "Questions"
    starts_at_once: bool = True

    @field_validator("questions")
    @classmethod
    def _have_own_names(cls, questions: list[Question]) -> list[Question]:
        names = [question.name for question in questions]
        for name in (name for name in names if names.count(name) > 1):
            raise ValueError(f'has two that are named "{name}"; rename one')
        return questions

    def answers(self) -> list[tuple[str, str]]:
        steps = dict.fromkeys(self.about or [self.name])
        return [(step, question.name) for step in steps for question in self.questions]

    def within(self, prefix: str) -> Self:
        about = [prefix + name for name in self.about]
        return super().within(prefix).model_copy(update={"about": about})

    def script(self, run: Run) -> Script:
        yield from run.brief(self)
        run.start(self, None)
        yield from run.introduce(self)
        for question in self.questions:
            display = question.for_language(run.language).display()
            options = list(display.options) if isinstance(display, Choice) else []
            facts = {"question": question.name, "kind": question.kind, "about": self.about}
            yield from run.ask(
                display, "answer", facts | {"options": options}, "", (SKIP_THE_REST,)
            )


class Manikins(Questionnaire):
    """Valence, arousal and dominance, each on nine drawn figures."""

    questions: Annotated[list[Question], Field(min_length=1, max_length=300)] = [
        Question.model_validate({"kind": name, "name": name}) for name in MANIKINS
    ]
    title: Words = "Manikins"
