"""A short protocol with both baselines and several rated steps, for training on."""

from protocol.definition import parse_protocol
from workflows.conduct import Sitting
from workflows.rehearse import rehearse

_STEP = '{{kind="timed", name="{}", title="Step", seconds={}, ratings=["stress"], {}}}'
_STEPS = (
    ("rest", 60, 'condition="rest", baseline="silent"'),
    ("reading", 25, 'baseline="speaking", microphone=true'),
    ("story", 90, 'condition="stress", microphone=true'),
    ("music", 90, 'condition="rest"'),
    ("day", 60, "microphone=true"),
)
TOML = f'format_version=1\ntitle="Brief"\nsteps=[{",".join(_STEP.format(*s) for s in _STEPS)}]'


def rehearsal(study, seed, devices=("simulated",)):
    sitting = Sitting(None, parse_protocol(TOML, "brief"), devices, seed=seed, real_time=False)
    return rehearse(study, sitting, 10_000, lambda _: None)
