import pytest

from protocol.catalogue import read_language, shipped_texts
from protocol.definition import SHIPPED
from study.errors import StresslabError
from tests.clips import wemac_clips
from workflows.protocols.check import check_protocol
from workflows.protocols.draft import Draft
from workflows.protocols.files import add_stimulus, create_protocol
from workflows.protocols.phrasebook import add_language, keep_phrases, phrases_of


def test_a_name_stays_in_its_folder_and_takes_no_other_protocol(study):
    assert create_protocol(study, "../a/b").parent == study.protocols_folder
    for name in ("Short", "../A/b", " "):
        with pytest.raises(StresslabError, match="name"):
            create_protocol(study, name)


def test_a_stimulus_never_replaces_a_different_one(study, tmp_path):
    names = []
    for content in (b"one", b"one", b"other"):
        (source := tmp_path / "Dog.png").write_bytes(content)
        names.append(add_stimulus(study, source))
    assert names == ["Dog.png", "Dog.png", "Dog_2.png"]
    assert (study.stimuli_folder / "Dog.png").read_bytes() == b"one"


def test_the_total_time_uses_the_clips_that_are_there(study):
    without = check_protocol(study, SHIPPED / "wemac.toml")
    wemac_clips(study)
    found = check_protocol(study, SHIPPED / "wemac.toml")
    assert without.problems[0].startswith("28 files missing") and found.problems == []
    assert without.problems[0].endswith("neutral14 and clip14.")
    assert without.length_s - found.length_s == pytest.approx(1114 + 14 * (30 - 3), abs=5)


def test_filling_in_a_new_language_lets_the_protocol_run_in_it(study):
    draft = Draft(create_protocol(study, "Mine", SHIPPED / "short.toml"))
    draft.place = (0,)
    draft.set("instruction", "Think of the sea.")
    code = add_language(study, "FR", "Français")
    file = study.languages_folder / "fr.toml"
    assert read_language(file).screens == dict.fromkeys(shipped_texts().screens, "")
    phrases = phrases_of(study, draft.protocol, code)
    assert phrases[0].text == "Think of the sea."
    with pytest.raises(StresslabError, match="stands for a number"):
        phrases[0].say("{}")
    for phrase in (phrase for phrase in phrases if phrase.lacking):
        phrase.say(f"Le {phrase.text}")
    keep_phrases(study, draft, code, phrases)
    draft.save()
    assert check_protocol(study, draft.path, code).problems == []
    assert draft.protocol.translations["fr"]["Think of the sea."] == "Le Think of the sea."
    assert read_language(file).screens["Welcome"] == "Le Welcome"


def test_the_commands_copy_and_check(study, stresslab):
    copied = stresslab("protocol", "copy", study.folder, "short", "mine")
    path = study.protocols_folder / "mine.toml"
    assert copied.stdout.strip() == str(path)
    sound = stresslab("protocol", "check", study.folder, "mine")
    assert sound.returncode == 0 and "1:10  Silent baseline (baseline)" in sound.stdout
    path.write_text(
        path.read_text() + '[[steps]]\nkind="video"\nname="v"\nfile="sea"\ninstruction="Ahoy"'
    )
    lacking = stresslab("protocol", "check", study.folder, path, "--language", "es")
    assert lacking.returncode == 1
    assert "folder: sea" in lacking.stderr and "into es: Ahoy" in lacking.stderr
