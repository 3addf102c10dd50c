"""The `stresslab` command."""

from cli.app import run as main

if __name__ == "__main__":
    main()
