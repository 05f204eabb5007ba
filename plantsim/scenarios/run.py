"""One run of a scenario, from its controller's first cycle to its verdict."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from inspect import isasyncgenfunction, iscoroutinefunction
from pathlib import Path
from threading import Event as Flag

from cnc_bridge.emulator.runner import Progress, Runner
from cnc_bridge.errors import InputError
from cnc_bridge.local import LocalLink
from cnc_bridge.plant import Event, Value
from plantsim.devices.hooks.functions import HookSource
from plantsim.scenarios.image import Signals
from plantsim.scenarios.judge import Ended, Judge
from plantsim.scenarios.loading import load_scenario
from plantsim.scenarios.outside import Listening, serve_outside
from plantsim.scenarios.scenario import Scenario
from plantsim.scenarios.verdict import Verdict, judgement, verdict_of
from plantsim.session import Session, Warn
from plantsim.simulation import Simulation
from plantsim.work_order import FilePath

Controller = Callable[[Signals], Iterator[None] | None]


def run_scenario(
    scenario: Scenario | FilePath,
    *,
    controller: Controller | None = None,
    out: FilePath | None = None,
    hooks: HookSource | None = None,
    stop: Flag | None = None,
    allow_commands: bool = False,
    listening: Listening | None = None,
    progress: Progress | None = None,
    warn: Warn | None = None,
    _observe: Callable[[Simulation], None] | None = None,
) -> Verdict:
    """`controller` takes the place of the scenario's own: a function that is called before each cycle, or a generator
    that yields once a cycle. What it raises passes through.
    """
    scenario = scenario if isinstance(scenario, Scenario) else load_scenario(scenario)
    if controller is None:
        check_command_allowed(scenario, allow_commands)
    elif not callable(controller) or iscoroutinefunction(controller) or isasyncgenfunction(controller):
        raise InputError("a controller is a plain function or a generator function, which takes the signals")
    with open_session(scenario, out, warn, hooks) as session:
        if _observe:
            _observe(session.simulation)
        return play(scenario, session, stop or Flag(), controller, listening, progress)


def check_command_allowed(scenario: Scenario, allow_commands: bool) -> None:
    if scenario.command and not allow_commands:
        cause = f"it would start the program {scenario.command[0][:100]!r}; if you trust it, give --allow-commands"
        raise scenario.entry.error("controller", cause)


def open_session(
    scenario: Scenario, out: FilePath | None, warn: Warn | None, hooks: HookSource | None = None
) -> Session:
    session = Session(
        scenario.scene,
        scenario.job,
        scenario.stock,
        scenario.mode,
        out,
        warn,
        hooks,
        program=scenario.program,
        setup=scenario.setup,
        owner=scenario.path,
        served=scenario.controller != "emulated",
    )
    for warning in scenario.warnings:
        if warning not in session.warnings:
            session.warn(warning)
    return session


def play(
    scenario: Scenario,
    session: Session,
    stop: Flag,
    controller: Controller | None = None,
    listening: Listening | None = None,
    progress: Progress | None = None,
) -> Verdict:
    simulation, has_batch = session.simulation, scenario.controller in ("emulated", "tcp")
    if controller:
        scenario = replace(scenario, controller="function", outside=None)
    judge = Judge(scenario, simulation, session.order)
    judge.start(stop)
    if progress and scenario.controller != "emulated":
        simulation.observers.append(lambda: progress(simulation.time / scenario.time_limit, "running"))
    with suppress(Ended):
        if scenario.outside:
            serve_outside(scenario.outside, Path(scenario.path).parent, session, judge, stop, listening)
            judge.sight.finished = not judge.ended
        elif scenario.controller == "emulated":
            _emulate(session, judge, progress)
        else:
            session.start_clock()
            if driver := controller or (judge.script.run if judge.script else None):
                _drive(driver, simulation, judge)
        while True:
            simulation.advance()
    if judge.trouble and stop.is_set():
        session.alarm(Event(simulation.time, "interrupted", "the run was interrupted"))
    if not has_batch or judge.cut_short or judge.gave_up:
        session.order = replace(session.order, sorter=None)
    if scenario.controller != "emulated" and not simulation.rig.workshop.has_milled:  # as for any served controller
        session.order = session.order.without_slots()
    session.judge = partial(judgement, judge)
    result = session.finish()
    assert session.judgement
    return verdict_of(session.judgement, result)


def _emulate(session: Session, judge: Judge, progress: Progress | None) -> None:
    """The link is not closed, since that would halt the drives that the controller has failed to stop."""
    control = session.order.control
    assert control

    def alarm(event: Event) -> None:
        event = replace(event, time=session.simulation.time)  # behind a faulty link, the controller's is old
        session.alarm(event)
        judge.sight.note(event)
        judge.gave_up = True

    def report(share: float, activity: str) -> None:
        judge.activity = activity
        if progress:
            progress(share, activity)

    runner = Runner(LocalLink(session.simulation, control.reads), on_alarm=alarm)
    session.start_clock()
    judge.gave_up = not runner.run(control, lambda: False, report)
    judge.sight.finished = True


def _drive(controller: Controller, simulation: Simulation, judge: Judge) -> None:
    changes: dict[str, Value] = {}
    io = Signals(simulation, changes)

    def cycle() -> None:
        io.check_none_dropped()
        simulation.advance(dict(changes))
        changes.clear()

    sequence = controller(io)
    if not isinstance(sequence, Iterator):
        judge.must_finish = judge.ends_with_controller = False
        while sequence is None:
            cycle()
            sequence = None if judge.ended else controller(io)
        raise InputError("a plain function returns nothing; it sets inputs with io[name] = value")
    for yielded in sequence:
        if yielded is not None:
            raise InputError("a controller yields nothing; write 'yield from' before a wait, a move or a ramp")
        cycle()
    judge.sight.finished = not (judge.ended and changes)
    cycle()
