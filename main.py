"""The `stresslab` command."""

import multiprocessing


def main() -> None:
    multiprocessing.freeze_support()
    # Imported here so that the recorder and the scorer, which load this file, stay light.
    from cli.app import run

    run()


if __name__ == "__main__":
    main()
