"""`plantsim check`."""

import json
from argparse import Namespace

from plantsim.checking import check
from plantsim.cli import console
from plantsim.cli.display_check import show_check
from plantsim.cli.invocation import overrides_of


def execute(arguments: Namespace) -> int:
    flags = {"dialect": arguments.dialect and arguments.dialect.lower(), "block_delete": arguments.block_delete}
    flags |= {"units": arguments.units, "up": arguments.up, "packages": dict(arguments.package)}
    found = check(arguments.file, overrides_of(arguments) | {name: value for name, value in flags.items() if value})
    for warning in found["warnings"]:
        console.warn(warning)
    if arguments.json:
        print(json.dumps(found))
    else:
        show_check(found)
    return 0
