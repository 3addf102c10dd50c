import pytest

from protocol.catalogue import (
    SHIPPED,
    language_for,
    language_names,
    read_language,
    shipped_texts,
    untranslated,
)
from protocol.definition import load_protocol, parse_protocol, protocol_files
from protocol.language import Language
from study.errors import StresslabError
from tests.protocol.bench import Bench, protocol_of
from workflows.readiness import checked_language

CODES = ["es", "it", "de"]
OWN = protocol_of('kind="spoken", question="Why?"')


@pytest.mark.parametrize("code", CODES)
def test_every_shipped_word_is_in_every_shipped_language(code, study):
    file, reference = read_language(SHIPPED / f"{code}.toml"), shipped_texts()
    assert (list(file.screens), list(file.tasks)) == (
        list(reference.screens),
        list(reference.tasks),
    )
    for protocol in map(load_protocol, protocol_files(study.protocols_folder).values()):
        assert untranslated(protocol, language_for(protocol, code, study.languages_folder)) == []


def test_numbers_may_change_without_a_new_translation():
    language = Language("xx", {"From {} by {}.": "De {} en {}.", "Go": "Va"})
    assert language("From 1022 by 13.\nGo\nOther") == "De 1022 en 13.\nVa\nOther"


def test_a_lab_s_own_words_are_named_until_they_are_translated(study):
    checked_language(study, OWN, "en")
    with pytest.raises(StresslabError, match=r"1 translation into de: “Why\?”"):
        checked_language(study, OWN, "de")
    translated = parse_protocol(OWN.toml + '\n[translations.de]\n"Why?" = "Warum?"', "own")
    assert checked_language(study, translated, "de")("Why?") == "Warum?"
    in_german = parse_protocol('language = "de"\n' + OWN.toml, "own")
    assert (
        checked_language(study, in_german, "de")("Please answer aloud.")
        == "Bitte antworten Sie laut."
    )


def test_a_lab_adds_a_language_with_one_file_and_mends_a_shipped_one_with_another(study):
    study.languages_folder.mkdir()
    short = load_protocol(protocol_files(study.protocols_folder)["short"])
    whole = (SHIPPED / "it.toml").read_text("utf-8")
    (study.languages_folder / "xx.toml").write_text(whole.replace('"rosso"', '""'), "utf-16")
    with pytest.raises(StresslabError, match="“red”"):
        checked_language(study, short, "xx")
    (own := study.languages_folder / "IT.toml").write_text('screens.red="rubino"\nscreens.blue=" "')
    assert checked_language(study, short, "it")("red\nblue") == "rubino\nblu"
    assert language_names(study.languages_folder)["it"] == "Italiano"
    own.write_text('screens.red="Blu"')
    with pytest.raises(StresslabError, match="both red and blue"):
        checked_language(study, short, "it")


@pytest.mark.parametrize(
    "line",
    [
        "Fainting or seizures",
        "Pregnancy, or age under 18",
        "Pregnancy, or age under {}",
        "Take your hand out now",
        "You may take it out at any time.",
        "Please stop and sit down.",
    ],
)
def test_no_protocol_rewords_a_safety_line(line):
    with pytest.raises(StresslabError, match="no protocol may change"):
        parse_protocol(f'{OWN.toml}\n[translations.en]\n"{line}" = " "', "own")


@pytest.mark.parametrize("line", ['language="DE"', 'language="German"', 'translations.DE.a="b"'])
def test_a_language_is_named_by_its_code(line):
    with pytest.raises(StresslabError, match=r"is not a language’s code; .* like de"):
        parse_protocol(f"{line}\n{OWN.toml}", "own")


def test_a_lab_s_own_option_is_not_taken_for_english(study):
    choice = '{{kind="choice", name="{}", text="{}", options=["Rest", "Fear"]}}'
    questions = choice.format("a", "Was?"), choice.format("b", "Which emotion did you feel most?")
    bench = Bench(
        'kind="timed", seconds=5', f'kind="questionnaire", questions=[{",".join(questions)}]'
    )
    bench.engine.run.language = language_for(OWN, "de", study.languages_folder)
    bench.people.play()
    assert [a["wording"][1] for a in bench.logged("answer")] == ["Rest", "Pause"]
