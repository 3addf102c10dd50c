"""`stresslab info`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from cli.output import tell


def info(
    recording: Annotated[Path, typer.Argument(help="A session, or a CSV, EDF or WFDB file.")],
    as_json: Annotated[bool, typer.Option("--json", help="For other programs.")] = False,
) -> None:
    """Describe a recording: its signals, gaps, steps and ratings."""
    from study.formats import open_recording
    from workflows.describe import cautions, describe

    with open_recording(recording) as opened:
        facts = describe(opened)
        for caution in cautions(opened):
            tell(caution)
    print(json.dumps(facts, indent=2) if as_json else "\n".join(_lines(facts)))


def _lines(facts: dict[str, Any]) -> list[str]:
    lines = [f"Started  {facts['started_at'] or 'unknown'}", f"Length   {facts['end_s']:.1f} s"]
    if "participant" in facts:
        lines.append(f"Session  {facts['participant']}, visit {facts['visit']}, {facts['outcome']}")
        lines.append(
            f"Protocol {facts['protocol_name'] or 'none'}" + ", in the field" * bool(facts["team"])
        )
    lines += ["", f"{'Signal':<22}{'Rate (Hz)':>10}{'End (s)':>10}{'Gaps':>6}  Source"]
    for name, stream in facts["streams"].items():
        rate = f"{stream['rate_hz']:g}" if stream["rate_hz"] else "per beat"
        source = f"{stream['device']}, {stream['origin']}"
        lines.append(
            f"{name:<22}{rate:>10}{stream['end_s']:>10.1f}{len(stream['gaps']):>6}  {source}"
        )
    if facts["steps"]:
        lines += ["", f"{'Step':<22}{'Start (s)':>10}{'End (s)':>10}{'Stress':>8}  Outcome"]
    for step in facts["steps"]:
        stress = "-" if step["stress"] is None else step["stress"]
        times = f"{step['start_s']:>10.1f}{step['end_s']:>10.1f}"
        lines.append(f"{step['name']:<22}{times}{stress:>8}  {step['outcome']}")
    if found := facts.get("deviations"):
        lines += ["", f"{'Deviation at (s)':<18}{'Step':<22}Reason"]
        lines += [f"{d['time_s']:<18.1f}{d['step'] or '-':<22}{d['reason']}" for d in found]
    return lines
