"""A protocol's words in one language, to be filled in one after another."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from gui.look.dialog import Dialog, ask_first
from gui.look.rows import Rows
from gui.look.theme import px
from gui.look.widgets import (
    button,
    captioned,
    card,
    choices,
    choose,
    column,
    fill,
    label,
    row,
    show_text,
)
from gui.protocols.asking import ask_for_words
from study.folder import Study
from workflows.protocols.draft import Draft
from workflows.protocols.phrasebook import Phrase, add_language, keep_phrases, phrases_of
from workflows.wording import counted


class TranslationsDialog(Dialog):
    """A language that is added here is added to `languages` too."""

    def __init__(
        self, study: Study, draft: Draft, languages: dict[str, str], parent: QWidget
    ) -> None:
        super().__init__("Translations", parent, 70)
        self.resize(px(80), px(44))
        self._study, self._draft, self._languages = study, draft, languages
        self._code, self._phrases = "", list[Phrase]()
        self._failed_to_keep = False
        self.language = choices((name, code) for code, name in languages.items())
        self.language.setMinimumContentsLength(12)
        written_in = draft.document.get("language", "en")
        choose(self.language, next(code for code in languages if code != written_in))
        self.language.activated.connect(self._switch)
        self._state, self._text = label(), label(role="heading", wrap=True)
        self.table = Rows({"": 7.4, "As written": 0, "Translation": 0, "Kept for": 8}, _cells)
        self.table.chosen.connect(self._show)
        self.field = QLineEdit()
        self.table.clicked.connect(lambda: self.field.setFocus())
        self.field.textEdited.connect(self._say)
        self.field.returnPressed.connect(self._go_on)
        adding = button("Add a language…", self._ask_for_language)
        done = button("Done", self.reject, "primary")
        for widget in (adding, done):
            widget.setAutoDefault(False)
        top = row(label("Translations", "title"), self.language, self._state, 1, adding, gap=16)
        typing = captioned(
            "Its translation. Enter goes to the next; {} stands for a number.", self.field
        )
        self._content = card(column((self.table, 1), self._text, typing), 12)
        fill(self, column(top, (self._content, 1), row((self.tasks, 1), done)), 16)
        self._switch()

    def reject(self) -> None:
        if self.tasks.busy or not any(phrase.edited for phrase in self._phrases):
            super().reject()
        elif self._failed_to_keep:
            detail = "What you typed could not be saved, and will be lost."
            ask_first(self, "Close anyway?", detail, "Close", self.accept)
            self._failed_to_keep = False
        else:
            self._keep_then(lambda: None, lambda _: self.accept())

    def _keep_then(self, work: Callable[[], object], then: Callable[..., None]) -> None:
        def both(_progress: object) -> object:
            keep_phrases(self._study, self._draft, self._code, self._phrases)
            return work()

        self._content.setEnabled(False)
        self.tasks.run("One moment…", both, then, self._resume)

    def _resume(self) -> None:
        self._failed_to_keep = any(phrase.edited for phrase in self._phrases)
        self._content.setEnabled(True)
        choose(self.language, self._code)
        self.field.setFocus()

    def _switch(self) -> None:
        def read() -> list[Phrase]:
            assert self._draft.protocol
            return phrases_of(self._study, self._draft.protocol, code)

        def show(phrases: list[Phrase]) -> None:
            self._code, self._phrases = code, phrases
            self.table.show_items(phrases)
            self._resume()

        code = self.language.currentData()
        self._keep_then(read, show)

    def _show(self, phrase: Phrase | None) -> None:
        self._text.setText(
            phrase.text if phrase else "Nothing needs translating into this language."
        )
        self.field.setText(phrase.translation if phrase else "")
        self.field.setEnabled(bool(phrase))
        self._count()

    def _count(self) -> None:
        if lacking := sum(phrase.lacking for phrase in self._phrases):
            show_text(self._state, f"▲ {counted(lacking, 'translation')} lacking", "caution")
        else:
            show_text(self._state, "✓ This protocol can run in it", "good")

    def _say(self, words: str) -> bool:
        with self.tasks.catching():
            self.table.current.say(words)
            self.table.viewport().update()
            self._count()
            return True
        return False

    def _go_on(self) -> None:
        if not self.field.isModified() or self._say(self.field.text()):
            self.table.selectRow(min(self.table.currentIndex().row() + 1, len(self._phrases) - 1))

    def _ask_for_language(self) -> None:
        def add(name: str, code: str) -> None:
            self._languages[code := add_language(self._study, code, name)] = name.strip()
            self.language.addItem(name.strip(), code)
            choose(self.language, code)
            self._switch()

        captions = "Its own name, such as Français", "Its code, such as fr"
        ask_for_words(self, "Add a language", captions, "Add", add)


def _cells(phrase: Phrase) -> list[str]:
    state = "▲ Lacking" if phrase.lacking else "✓" if phrase.translation else "Not used here"
    return [
        state,
        phrase.text,
        phrase.translation,
        "The study" if phrase.table else "This protocol",
    ]
