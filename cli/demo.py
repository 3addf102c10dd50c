"""`stresslab demo`"""

from cli.output import tell


def demo() -> None:
    """Open the app on a scratch study with the simulated vest."""
    from gui.application import run_app
    from workflows.demo import demo_study

    with demo_study() as study:
        run_app(study, demo=True)
    if study.folder.exists():
        tell(f"The demo study holds a real recording, so it was kept: {study.folder}")
