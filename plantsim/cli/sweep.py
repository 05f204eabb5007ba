"""`plantsim sweep`."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout
from pathlib import Path

from cnc_bridge.errors import InputError
from plantsim.cli import console
from plantsim.cli.display_sweep import show_sweep
from plantsim.cli.invocation import overrides_of, stop_on_signal
from plantsim.sweeping.points import DEFAULT_MAX_RUNS
from plantsim.sweeping.sweep import sweep


def execute(arguments: Namespace) -> int:
    overrides = overrides_of(arguments)
    if arguments.seed is not None:
        del overrides["seed"]  # it seeds the draws too, and yields to a seed that is varied
    with stop_on_signal() as stop:
        with console.progress_bar() as progress, redirect_stdout(sys.stderr):
            found = sweep(
                arguments.scenario,
                _varied(arguments.vary),
                overrides,
                draws=arguments.draws,
                seed=arguments.seed,
                out=arguments.out or f"{Path(arguments.scenario).stem}-sweep",
                hooks=arguments.hooks,
                allow_commands=arguments.allow_commands,
                workers=arguments.workers,
                scheduler=arguments.scheduler,
                wall_limit=arguments.wall_limit,
                max_runs=DEFAULT_MAX_RUNS if arguments.max_runs is None else arguments.max_runs,
                stop=stop,
                progress=progress,
                warn=console.warn,
            )
        if arguments.json:
            print(json.dumps(found.as_json()))
        else:
            show_sweep(found)
    return 0 if found.ok and not (arguments.must_pass and found.counts["failed"]) else 1


def _varied(texts: list[str]) -> dict[str, str]:
    varied: dict[str, str] = {}
    for text in texts:
        name, equals, values = (part.strip() for part in text.partition("="))
        if not (name and equals and values):
            raise InputError(f"--vary takes NAME=VALUES, not {text!r}")
        if name in varied:
            raise InputError(f"{name} is varied twice")
        varied[name] = values
    return varied
