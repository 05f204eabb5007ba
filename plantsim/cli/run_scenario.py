"""`plantsim run` and `plantsim check`, where the file is a scenario."""

import json
import sys
from argparse import Namespace
from typing import Any

from cnc_bridge.errors import InputError
from plantsim.cli import console, display
from plantsim.cli.console import line
from plantsim.cli.display_milling import show_guesses
from plantsim.cli.invocation import overrides_of, stop_on_signal
from plantsim.cli.mill_flags import setup_of
from plantsim.cli.run import wind_up
from plantsim.cli.viewer_flags import check_viewer_flags, picture_order, view_options
from plantsim.results.checks import shown
from plantsim.scenarios import Verdict, load_scenario
from plantsim.scenarios.run import check_command_allowed, open_session, play
from plantsim.viewing import Viewing

_IN_THE_FILE = {
    "job": "its controller names the job",
    "stock": "its controller names the stock",
    "program": "its controller names the program",
    "fault": "list it under 'faults'",
    "duration": "give --set time_limit=S",
}
_CONTROLLERS = {"emulated": "emulated", "script": "a script", "tcp": "an outside one on TCP", "none": "none"}


def execute(arguments: Namespace) -> int:
    for flag, remedy in _IN_THE_FILE.items():
        if getattr(arguments, flag, None) not in (None, []):
            raise InputError(f"a scenario takes no --{flag}; {remedy}", arguments.scene)
    if setup := setup_of(arguments):
        given = next(iter(setup.places.values()))
        raise InputError(f"a scenario takes no {given}; its controller has the 'setup'", arguments.scene)
    check_viewer_flags(arguments, arguments.view)
    overrides = overrides_of(arguments) | ({"mode": arguments.mode} if arguments.mode else {})
    scenario, order = load_scenario(arguments.scene, overrides), picture_order(arguments)
    check_command_allowed(scenario, arguments.allow_commands)

    def listening(host: str, port: int) -> None:
        print(f"listening on {host}:{port}", file=sys.stderr if arguments.json else sys.stdout, flush=True)

    with (
        Viewing(view_options(arguments), arguments.view, order) as viewing,
        stop_on_signal() as stop,
        open_session(scenario, arguments.out, console.warn, arguments.hooks) as session,
    ):
        viewing.prepare(session, scenario.time_limit)
        with viewing.window(session, stop, None if scenario.outside else arguments.speed or 1.0):
            with console.progress_bar() as progress:
                quiet = scenario.controller != "emulated" and not sys.stderr.isatty()
                verdict = play(scenario, session, stop, None, listening, None if quiet else progress)
            if arguments.json:
                print(json.dumps(verdict.as_json()))
            else:
                _show_verdict(verdict)
            sys.stdout.flush()
            drawn = wind_up(arguments, viewing, session, verdict.result, stop, bool(order))
    return 0 if verdict.passed and drawn else 1


def _show_verdict(verdict: Verdict) -> None:
    if verdict.result.milling:
        show_guesses(verdict.result.milling.guessed)
    display.show_alarms(verdict.result.alarms)
    line("Measures: " + ", ".join(f"{name} = {shown(value)}" for name, value in verdict.measures.items()))
    for check in verdict.checks:
        where = f"{verdict.path}:{check.line}: " if check.line and not check.passed else ""
        line(f"{'  ok  ' if check.passed else 'FAILED'}  {where}{check}", "" if check.passed else "red")
    if verdict.passed:
        line(f"PASSED: {verdict.name}", "bold green")
    else:
        line(f"FAILED: {verdict.name} ({len(verdict.failures)} of {len(verdict.checks)} checks)", "bold red")


def show_scenario(found: dict[str, Any]) -> None:
    until = f", until {found['until']}" if found["until"] else ""
    line(f"Scenario: {found['name']}")
    line(f"On {found['scene']} in {found['mode']} mode, for {found['time_limit']:g} s at most{until}")
    line(f"Controller: {_CONTROLLERS[found['controller']]}")
    sections = {
        "Command, which needs --allow-commands": [" ".join(found["command"])] * bool(found["command"]),
        "Job": found["job"],
        "Program": [found["program"]] * bool(found["program"]),
        "Parameters": [f"{name} = {value}" for name, value in found["parameters"].items()],
        "Overrides": [f"{name} = {value}" for name, value in found["set"].items()],
        "Faults": found["faults"],
        "Expects": found["expect"],
        "Measures": [f"{name} = {text}" for name, text in found["measure"].items()],
    }
    for heading, texts in sections.items():
        if texts:
            line(f"{heading}:")
        for text in texts:
            line(f"  {text}")
