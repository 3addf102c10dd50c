"""Where the manual's pages and pictures are."""

import re
from pathlib import Path

CONTENTS, KEY_SHEET = "README.md", "keys.md"


def manual_folder() -> Path:
    """Beside the packages, in a clone, the wheel and the desktop app alike."""
    return Path(__file__).parents[1] / "docs"


def anchor_of(heading: str) -> str:
    """The name by which a link finds a heading, as on GitHub."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
