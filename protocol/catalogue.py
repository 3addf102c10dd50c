"""The languages on offer, shipped and a study's own, and what a protocol needs of one."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from protocol.definition import Protocol, parse_toml, toml_text
from protocol.kinds.stroop_trials import PALETTES
from protocol.language import ENGLISH, REFERENCE_FILE, Language, Translations, is_code
from protocol.mistakes import ProtocolError, checked
from protocol.prompts import Checklist, Prompt
from protocol.scripted import prompts_of
from study.errors import StresslabError

SHIPPED = REFERENCE_FILE.parent


class LanguageFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: Literal[1] = 1
    name: str = ""
    screens: Translations = {}  # what any session may show
    tasks: Translations = {}  # the words of the kinds of step, and of the shipped protocols
    phone: Translations = {}  # a wearer's page in the field; no session waits for these


def language_files(own_folder: Path) -> dict[str, list[Path]]:
    """By code. A study's own file adds to a shipped one of the same name, and wins over it."""
    files: dict[str, list[Path]] = {ENGLISH: []}
    for path in [*sorted(SHIPPED.glob("*.toml")), *sorted(own_folder.glob("[!.]*.toml"))]:
        files.setdefault(path.stem.lower(), []).append(path)
    return files


def read_language(path: Path) -> LanguageFile:
    if not is_code(path.stem.lower()):
        raise StresslabError(f"{path} is not named by a language’s code; name it like fr.toml.")
    document = parse_toml(toml_text(path), str(path))
    try:
        return checked(LanguageFile, document)
    except ProtocolError as error:
        raise StresslabError(f"In {path}, {error.problem}.") from error


def language_names(own_folder: Path) -> dict[str, str]:
    """A file with a mistake goes by its code; choosing it says what is wrong."""
    names = {}
    for code, files in language_files(own_folder).items():
        try:
            given = [name for file in files if (name := _name_in(file, toml_text(file)))]
            names[code] = given[-1] if given else "English" if code == ENGLISH else code
        except StresslabError:
            names[code] = code
    return names


@lru_cache(32)
def _name_in(path: Path, _text: str) -> str | None:
    return read_language(path).name


def language_for(protocol: Protocol, code: str, own_folder: Path) -> Language:
    if (paths := (files := language_files(own_folder)).get(code := code.lower())) is None:
        raise StresslabError(f'There is no language "{code}"; use one of {", ".join(files)}.')
    tables = [table for file in map(read_language, paths) for table in (file.screens, file.tasks)]
    tables.append(protocol.translations.get(code, {}))
    pairs = (pair for table in tables for pair in table.items())
    return Language(code, {text: said for text, said in pairs if said.strip()})


def phone_language(code: str, own_folder: Path) -> Language:
    """Whatever can be read of it: a wearer is better served in English than not at all."""
    pairs: list[tuple[str, str]] = []
    for path in language_files(own_folder).get(code := code.lower(), []):
        with suppress(StresslabError):
            file = read_language(path)
            pairs += [*file.tasks.items(), *file.phone.items()]
    translations = {text: said for text, said in pairs if said.strip()}
    return Language(code if translations else ENGLISH, translations)


def shipped_texts() -> LanguageFile:
    return read_language(REFERENCE_FILE)


def texts_of(protocol: Protocol) -> list[str]:
    """Every line that it shows or has said, found by playing it."""
    lines = (line for p in prompts_of(protocol) for text in _texts(p) for line in text.split("\n"))
    return [line for line in dict.fromkeys(lines) if any(map(str.isalpha, line))]


def untranslated(protocol: Protocol, language: Language) -> list[str]:
    """What this participant would meet in a language that is not theirs."""
    shipped = shipped_texts()
    ours = Language("", shipped.screens | shipped.tasks)
    needed = [
        text
        for text in dict.fromkeys([*shipped.screens, *texts_of(protocol)])
        if language.code != (ENGLISH if ours.translation_of(text) else protocol.language)
    ]
    return [text for text in needed if language.translation_of(text) is None]


def colour_clash(protocol: Protocol, language: Language) -> str:
    """What is wrong, if a Stroop in this language would have one word for two of its inks."""
    palettes = PALETTES.values() if any(step.kind == "stroop" for step in protocol.steps) else ()
    for one, other in (pair for inks in palettes for pair in combinations(inks, 2)):
        if (word := language(one.name).strip()).upper() == language(other.name).strip().upper():
            return (
                f"In {language.code}, “{word}” stands for both {one.name} and {other.name}; give"
                " each colour of the Stroop its own word."
            )
    return ""


def _texts(prompt: Prompt) -> Iterator[str]:
    yield from prompt.display.texts()
    yield prompt.say
    yield from prompt.form.items if isinstance(prompt.form, Checklist) else ()
