"""`stresslab devices`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from cli.output import tell


def devices(
    seconds: Annotated[float, typer.Option(min=0.1, max=60, help="How long to scan.")] = 4.0,
    lsl: Annotated[
        bool, typer.Option("--lsl", help="Also ask the network for LSL streams.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="For other programs.")] = False,
) -> None:
    """List the sensors and microphones in reach, each with its SPEC."""
    from acquisition.discovery import survey

    result = survey(seconds, with_lsl=lsl)
    for problem in result.problems:
        tell(problem)
    if as_json:
        print(json.dumps([asdict(found) for found in result.found], indent=2))
        return
    for found in result.found:
        signal = "" if found.rssi_dbm is None else f"{found.rssi_dbm} dBm"
        battery = "" if found.battery_percent is None else f"battery {found.battery_percent}%"
        print(f"{found.spec:<44} {signal:>8}  {battery}".rstrip())
    if not result.found:
        tell("Nothing is in reach. The device `simulated` always works.")
