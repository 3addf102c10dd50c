import os

from study.progress import unwatched
from workflows.apart import NICENESS, run_apart


def own_niceness(_progress):
    yield os.nice(0)


def test_a_job_gives_way_to_the_window():
    assert list(run_apart(own_niceness, unwatched)) == [max(NICENESS, os.nice(0))]
