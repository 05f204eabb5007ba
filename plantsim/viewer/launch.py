"""The options of the window's process, as its arguments."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from plantsim.viewer.options import ViewOptions


def arguments_for(options: ViewOptions) -> list[str]:
    return [json.dumps(asdict(options))]


def options_from(arguments: Sequence[str]) -> ViewOptions:
    given: dict[str, Any] = json.loads(arguments[0])
    for key, value in given.items():
        given[key] = tuple(value) if isinstance(value, list) else value
    return ViewOptions(**given)
