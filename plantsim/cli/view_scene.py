"""`plantsim view SCENE`: by hand in a window, or left to itself for pictures."""

from argparse import Namespace
from dataclasses import replace
from math import inf
from typing import Any

from plantsim import running
from plantsim.cli import console
from plantsim.cli.drawing import onlooker
from plantsim.cli.invocation import overrides_of, stop_on_signal
from plantsim.cli.values import refuse
from plantsim.cli.viewer_flags import check_viewer_flags
from plantsim.results.result import Result, plain
from plantsim.scene.loader import load_scene
from plantsim.session import Session
from plantsim.viewer.launch import arguments_for
from plantsim.viewer.options import ViewOptions
from plantsim.viewer.order import USUAL_DURATION, PictureOrder
from plantsim.viewing import Viewing

_MOST_ALARMS = 12


def view_scene(arguments: Namespace, options: ViewOptions, order: PictureOrder | None) -> dict[str, Any]:
    """An alarm is no failure here, as trying things out is the point; a file that could not be written is one."""
    if not order:
        refuse(arguments, ["--duration"], "needs --screenshot or --video")
    check_viewer_flags(arguments, window=not order)
    duration = _duration(arguments.duration, order) if order else None
    running.check_duration(duration)
    scene = load_scene(arguments.file, overrides_of(arguments))
    with (
        Viewing(options, not order, order) as viewing,
        stop_on_signal() as stop,
        Session(scene, (), arguments.stock, arguments.mode or "physics", arguments.out, console.warn) as session,
    ):
        session.order = replace(session.order, sorter=None, balancer=None)  # nobody has been told to run them
        viewing.prepare(session, duration)
        if order:
            with console.progress_bar() as progress:
                result = running.carry_out(session, duration, True, stop, progress if duration else None)
            if stop.is_set():
                raise KeyboardInterrupt
            _warn_of_alarms(result)
            with onlooker() as user:
                viewing.draw(session, result, user)
            failure = ""
        else:
            from plantsim.live.operating import operate

            session.start_clock()
            failure = operate(session.simulation, arguments_for(options), stop, speed=arguments.speed or 1.0)
            result = session.finish()
            _warn_of_alarms(result)
    if failure:
        console.warn(failure)
    ok = not failure and all(alarm.kind != "output" for alarm in result.alarms)
    return {"ok": ok, "warnings": list(result.warnings), "alarms": plain(result.alarms)}


def _duration(given: float | None, order: PictureOrder) -> float:
    if given is not None:
        return given
    film_end = (order.end or order.start + USUAL_DURATION) if order.video else 0.0
    return film_end if order.at in (None, inf) else max(order.at or 0.0, film_end)


def _warn_of_alarms(result: Result) -> None:
    for alarm in result.alarms[:_MOST_ALARMS]:
        console.warn(f"alarm at {alarm.time:.3f} s ({alarm.kind}): {alarm.message}")
    if len(result.alarms) > _MOST_ALARMS:
        console.warn(f"{len(result.alarms) - _MOST_ALARMS} more alarms; see --json")
