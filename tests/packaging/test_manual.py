import re
from pathlib import Path

from cli.app import app
from workflows.manual import CONTENTS, anchor_of, manual_folder

PAGES = [Path(__file__).resolve().parents[2] / "README.md", *manual_folder().glob("*.md")]


def links_in(page):
    targets = re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text("utf-8"))
    for name, _, anchor in (target.partition("#") for target in targets):
        yield (page.parent / name).resolve() if name else page, anchor


def leads_somewhere(file, anchor):
    if not (anchor and file.exists()):
        return file.exists()
    return anchor in map(anchor_of, re.findall(r"(?m)^#+ (.+)", file.read_text("utf-8")))


def test_every_link_leads_to_a_file_and_its_heading():
    links = [(page.name, *link) for page in PAGES for link in links_in(page)]
    assert len(links) > 100
    assert [link for link in links if not leads_somewhere(*link[1:])] == []


def test_every_page_is_in_the_contents_and_every_picture_on_a_page():
    listed = {file for file, _ in links_in(manual_folder() / CONTENTS)}
    assert {page.name for page in manual_folder().glob("*.md") if page not in listed} == {CONTENTS}
    shown = {file for page in PAGES for file, _ in links_in(page)}
    assert set(manual_folder().glob("*.png")) <= shown


def test_every_command_is_in_the_reference():
    reference = (manual_folder() / "commands.md").read_text("utf-8")
    names = [command.name or command.callback.__name__ for command in app.registered_commands]
    assert [name for name in names if f"`stresslab {name}" not in reference] == []
