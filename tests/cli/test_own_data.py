import json

from study.folder import Study


def test_import_consent_and_erase(stresslab, tmp_path):
    (table := tmp_path / "belt.csv").write_text("resp;CH2\n" + "1,5;2\n2,5;3\n" * 50)
    study, options = tmp_path / "study", ["--participant", "P1", "--channel", "ch2=eda"]

    refused = stresslab("import", study, table, *options)
    assert (refused.returncode, "--rate" in refused.stderr, study.exists()) == (1, True, False)
    session = stresslab("import", study, table, *options, "--rate", "25").stdout.strip()
    streams = json.loads(stresslab("info", session, "--json").stdout)["streams"]
    assert {name: s["end_s"] for name, s in streams.items()} == {"resp": 4, "eda": 4}

    said = stresslab("consent", study, "p1", "--withdraw", "Sharing", "--withdraw", "training")
    assert "agreed to all but training and sharing" in said.stdout
    asked = stresslab("erase", study, "P1", input="")
    assert (asked.returncode, "1 session" in asked.stderr, Study(study).codes()) == (
        1,
        True,
        ["P1"],
    )
    assert stresslab("erase", study, "P1", input="y\n").returncode == 0
    assert Study(study).codes() == []
