"""The processes that `run_apart` has started for this one."""

from contextlib import suppress

import psutil


def jobs_apart():
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # it has ended since it was listed
            found += [child] * ("workflows.apart" in child.cmdline())
    return found
