"""What a protocol needs translated into one language, and where each translation is kept."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from protocol.catalogue import (
    LanguageFile,
    language_files,
    language_for,
    language_names,
    phone_language,
    shipped_texts,
    untranslated,
)
from protocol.definition import Protocol, toml_text
from protocol.language import Language, is_code, keeps_its_numbers, pattern_of
from study.errors import StresslabError
from study.folder import Study
from workflows.protocols.draft import Draft
from workflows.protocols.files import write_text


@dataclass
class Phrase:
    text: str
    translation: str
    table: str  # of the language's file; empty for the protocol's own words
    needed: bool
    edited: bool = False

    @property
    def lacking(self) -> bool:
        return self.needed and not self.translation

    def say(self, translation: str) -> None:
        if not keeps_its_numbers(self.text, translation := translation.strip()):
            raise StresslabError("Each {} stands for a number; keep as many of them.")
        self.translation, self.edited = translation, True


def phrases_of(study: Study, protocol: Protocol, code: str) -> list[Phrase]:
    """The lacking ones first. A lab's own language also lists what other protocols would need."""
    shipped = shipped_texts()
    tables = dict.fromkeys(shipped.tasks, "tasks") | dict.fromkeys(shipped.screens, "screens")
    said = language_for(protocol, code, study.languages_folder).translations
    patterns = {text: pattern_of(text) for text in untranslated(protocol, Language(code))}
    known, counts = {*tables, *said}, Counter(patterns.values())
    needed = dict.fromkeys(
        pattern if text not in known and (pattern in known or counts[pattern] > 1) else text
        for text, pattern in patterns.items()
    )
    own = protocol.translations.get(code, {})
    phrases = [
        Phrase(
            text, said.get(text, ""), "" if text in own else tables.get(text, ""), text in needed
        )
        for text in needed | (tables if _file(study, code).exists() else {})
    ]
    if _file(study, code).exists():
        on_phone = phone_language(code, study.languages_folder).translations
        phrases += [Phrase(text, on_phone.get(text, ""), "phone", False) for text in shipped.phone]
    return sorted(phrases, key=lambda p: (not p.lacking, not p.needed, bool(p.table)))


def keep_phrases(study: Study, draft: Draft, code: str, phrases: list[Phrase]) -> None:
    """The protocol's own go into the draft, and Stresslab's into the study's file at once."""
    edited = [phrase for phrase in phrases if phrase.edited]
    if ours := [phrase for phrase in edited if phrase.table]:
        path = _file(study, code)
        document = tomlkit.parse(toml_text(path) if path.exists() else "")
        document.setdefault("format_version", 1)
        document.setdefault("name", language_names(study.languages_folder)[code])
        for phrase in ours:
            document.setdefault(phrase.table, tomlkit.table())[phrase.text] = phrase.translation
        write_text(path, document.as_string())
    if own := {phrase.text: phrase.translation for phrase in edited if not phrase.table}:
        draft.translate(code, own)
    for phrase in edited:
        phrase.edited = False


def add_language(study: Study, code: str, name: str) -> str:
    if not is_code(code := code.strip().lower()):
        raise StresslabError(f'"{code}" is not a language’s code; write it like fr or pt-br.')
    if code in language_files(study.languages_folder):
        raise StresslabError(f'There is a language "{code}" already; choose it in the list.')
    if not name.strip():
        raise StresslabError("The language has no name; give it the one that its speakers use.")
    shipped = shipped_texts()
    blank = LanguageFile(
        format_version=1,
        name=name.strip(),
        screens=dict.fromkeys(shipped.screens, ""),
        tasks=dict.fromkeys(shipped.tasks, ""),
        phone=dict.fromkeys(shipped.phone, ""),
    )
    text = "# {} stands for a number.\n" + tomlkit.dumps(blank.model_dump())
    write_text(_file(study, code), text)
    return code


def _file(study: Study, code: str) -> Path:
    """The study's own, in whatever letter case it has."""
    folder = study.languages_folder
    own = [path for path in language_files(folder).get(code, []) if path.parent == folder]
    return own[-1] if own else folder / f"{code}.toml"
