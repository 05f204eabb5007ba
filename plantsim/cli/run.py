"""`plantsim demo`, `run` and `serve`."""

import json
import sys
from argparse import Namespace
from threading import Event as Flag
from typing import TYPE_CHECKING

from cnc_bridge.errors import InputError
from plantsim import running
from plantsim.cli import console, display, display_milling, report_error
from plantsim.cli.fault_flags import schedule_faults
from plantsim.cli.invocation import scene_of, stop_on_signal
from plantsim.cli.mill_flags import setup_of
from plantsim.cli.serve_flags import service_of
from plantsim.cli.values import refuse
from plantsim.cli.viewer_flags import check_viewer_flags, picture_order, view_options
from plantsim.results.result import Result
from plantsim.scenarios.finding import is_scenario
from plantsim.session import Session
from plantsim.viewing import Viewing

if TYPE_CHECKING:
    from plantsim.live.pacing import Pacer
    from plantsim.serving import Service

_LONG_RUN = 1000.0  # simulated s, from which the report takes a noticeable time


def execute(arguments: Namespace) -> int:
    if arguments.command == "run" and is_scenario(arguments.scene):
        from plantsim.cli import run_scenario

        return run_scenario.execute(arguments)
    serving, arguments.mode = arguments.command == "serve", arguments.mode or "physics"
    if arguments.command == "demo":
        arguments.scene, arguments.job = running.DEMO_SCENE, arguments.job or running.demo_job()
    program, setup = (None, None) if arguments.command == "demo" else (arguments.program, setup_of(arguments))
    if serving and arguments.video is None:
        refuse(arguments, ["--speed"], "needs --video here, as the controller sets the pace of a served plant")
    check_viewer_flags(arguments, arguments.view)
    duration = None if serving else arguments.duration
    running.check_duration(duration)
    service = service_of(arguments) if serving else None
    scene, order = scene_of(arguments), picture_order(arguments)
    with (
        Viewing(view_options(arguments), arguments.view, order) as viewing,
        stop_on_signal() as stop,
        Session(
            scene,
            arguments.job,
            arguments.stock,
            arguments.mode,
            arguments.out,
            console.warn,
            arguments.hooks,
            program=program,
            setup=setup,
            served=serving,
        ) as session,
    ):
        schedule_faults(session.simulation, arguments.fault)
        if not serving:
            running.check_order(session, duration)
        elif session.order.mill:
            display_milling.tell_controller(session.order.mill)
        viewing.prepare(session, duration)
        session.report_later = True
        with viewing.window(session, stop, None if serving else arguments.speed or 1.0) as pacer:
            result = _serve(arguments, service, session, stop) if service else _run(arguments, session, stop, pacer)
            try:
                if arguments.json:
                    print(json.dumps(result.as_json()))
                else:
                    display.show_result(result)
                sys.stdout.flush()
            finally:  # also if nobody reads the output any more
                if arguments.out and session.simulation.elapsed > _LONG_RUN:
                    console.tell("writing the report")
                session.write_report(result)
            drawn = wind_up(arguments, viewing, session, result, stop, bool(order))
    return 0 if result.ok and drawn else 1


def wind_up(arguments: Namespace, viewing: Viewing, session: Session, result: Result, stop: Flag, draw: bool) -> bool:
    """Draw the pictures, and leave the window to its user. False if a picture has failed."""
    if viewing.failure:
        console.warn(viewing.failure)
    drawn = not draw or _draw(viewing, session, result)
    if viewing.window_is_open and not stop.is_set() and _someone_is_there(arguments):
        console.tell("the window stays until you close it, or press Ctrl-C")
        viewing.wait()
    return drawn


def _run(arguments: Namespace, session: Session, stop: Flag, pacer: "Pacer | None") -> Result:
    with console.progress_bar() as progress:
        return running.carry_out(session, arguments.duration, arguments.in_process, stop, progress, pacer)


def _serve(arguments: Namespace, service: "Service", session: Session, stop: Flag) -> Result:
    from plantsim.serving import serve_controllers

    adapters: list[str] = []

    def listening(host: str, port: int) -> None:
        """Whoever has read the first line finds the others there too."""
        first = f"listening on {host}:{port}"
        if arguments.json:
            for line in adapters:
                print(line, file=sys.stderr, flush=True)
        print(first if arguments.json else "\n".join([first, *adapters]), flush=True)

    def adapter_listening(name: str, address: str) -> None:
        adapters.append(f"{name} listening on {address}")

    return serve_controllers(session, service, stop, listening, adapter_listening, console.tell)


def _draw(viewing: Viewing, session: Session, result: Result) -> bool:
    """The result is out by now, so nothing that goes wrong here can cost it."""
    from plantsim.cli.drawing import onlooker

    try:
        with onlooker() as user:
            viewing.draw(session, result, user)
    except InputError as error:
        report_error(error, as_json=False)
        return False
    return True


def _someone_is_there(arguments: Namespace) -> bool:
    return not arguments.json and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
