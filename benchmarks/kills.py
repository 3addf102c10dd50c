"""What `kill -9` costs: of the recorder, the window, the scorer, and all three together."""

import os
import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from tests.rigs.kills import VICTIMS, run_kills

KILLS_A_SESSION = 8


def one_session(seed):
    chance = random.Random(seed)
    victims = chance.sample(VICTIMS * (KILLS_A_SESSION // len(VICTIMS)), KILLS_A_SESSION)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = folder
        return list(zip(victims, run_kills(Path(folder), victims, chance), strict=True))


if __name__ == "__main__":
    sessions = int(sys.argv[1] if len(sys.argv) > 1 else 200) // KILLS_A_SESSION
    with ProcessPoolExecutor(2) as pool:
        kills = [kill for session in pool.map(one_session, range(sessions)) for kill in session]
    print(f"All {sessions} sessions opened after every kill, and were finished.\n")
    print("| Killed | Times | Median loss (s) | Worst loss (s) |\n|---|---|---|---|")
    for victim in VICTIMS:
        losses_s = [loss_s for killed, loss_s in kills if killed == victim]
        print(f"| {victim} | {len(losses_s)} | {np.median(losses_s):.3f} | {max(losses_s):.3f} |")
