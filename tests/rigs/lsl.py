"""Running a scenario where Lab Streaming Layer can reach nothing but this machine's loopback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.rigs import require

_CONFIG = """\
[ports]
IPv6 = disable
[multicast]
ResolveScope = machine
ListenAddress = 127.0.0.1
MachineAddresses = {127.0.0.1}
LinkAddresses = {}
SiteAddresses = {}
OrganizationAddresses = {}
GlobalAddresses = {}
[lab]
KnownPeers = {127.0.0.1}
SessionID = rig
"""


def run_confined(scenario, folder):
    """Calls this function of tests/rigs/lsl_scenarios.py in a network namespace of its own."""
    require("unshare", "ip")
    unshare = ["unshare", "--net", *["--map-root-user"] * (os.geteuid() != 0)]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace, which this user may not make")
    (folder / "lsl_api.cfg").write_text(_CONFIG)
    script = 'ip link set lo up; exec "$0" -m tests.rigs.lsl_scenarios "$@"'
    done = subprocess.run(
        [*unshare, "sh", "-ec", script, sys.executable, scenario, str(folder)],
        env=os.environ | {"LSLAPICFG": str(folder / "lsl_api.cfg")},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, done.stderr[-3000:]
