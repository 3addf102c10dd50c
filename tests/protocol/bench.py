"""An engine on a clock that the test moves."""

from protocol.definition import SHIPPED, load_protocol, parse_protocol
from protocol.engine import Engine
from protocol.scripted import ScriptedPeople
from study.clock import ManualClock
from study.events import Event, steps_from


def protocol_of(*steps):
    """Each step is given as the inside of a TOML table, such as `kind="timed", seconds=5`."""
    tables = (f'{{name="s{n}", title="Step {n}", {step}}}' for n, step in enumerate(steps, start=1))
    return parse_protocol(f'format_version=1\ntitle="Test"\nsteps=[{", ".join(tables)}]', "test")


class Bench:
    def __init__(self, *steps, shipped=None, seed=1, keyed=False):
        protocol = load_protocol(SHIPPED / f"{shipped}.toml") if shipped else protocol_of(*steps)
        self.clock, self.events = ManualClock(), []
        self.engine = Engine(protocol, self.clock, self.events.append, seed, "Call the nurse.")
        self.engine.run.keyed_stroop = keyed
        self.people = ScriptedPeople(self.engine, self.clock, seed)
        self.engine.act("start")

    @property
    def prompt(self):
        return self.engine.prompt

    @property
    def steps(self):
        return steps_from(self.events)

    def crash_and_rejoin(self, after_s=5):
        # A copy, since a killed engine logs nothing, whereas one that is dropped tidies up.
        self.events = [*self.events, Event(self.clock.time_s, "conductor_lost")]
        self.clock.time_s += after_s
        self.engine = Engine(self.engine.protocol, self.clock, self.events.append, seed=1)
        self.engine.rejoin(list(self.events))
        self.people = ScriptedPeople(self.engine, self.clock, seed=1)

    def wait(self, seconds):
        self.clock.time_s += seconds
        self.engine.tick()

    def play_until(self, condition):
        while not condition():
            assert not self.engine.finished
            self.people.take_turn()

    def logged(self, kind):
        return [event.details for event in self.events if event.kind == kind]
