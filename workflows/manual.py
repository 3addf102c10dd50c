"""Where the manual's pages and pictures are."""

from pathlib import Path


def manual_folder() -> Path:
    """Beside the packages, in a clone, the wheel and the desktop app alike."""
    return Path(__file__).parents[1] / "docs"
