"""A parser whose errors are bad input like any other, and name the nearest command, flag or choice."""

import sys
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any, NoReturn

from cnc_bridge.errors import InputError, unknown_name


class Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("type", float, partial(_number, float, "a number, with a point for decimals"))
        self.register("type", int, partial(_number, int, "a whole number"))

    def error(self, message: str) -> NoReturn:
        """The whole usage of `run` would fill a screen, so only what must be given is shown."""
        needed = [str(each.metavar) for each in self._actions if not each.option_strings]
        print(f"usage: {' '.join([self.prog, *needed])} [flags]; `{self.prog} --help` lists them", file=sys.stderr)
        raise InputError(message)

    def parse_known_args(  # type: ignore[override]
        self, args: Sequence[str] | None = None, namespace: Namespace | None = None
    ) -> tuple[Namespace, list[str]]:
        """A command refuses its own unknown flags, as only it knows which one was meant."""
        arguments, unknown = super().parse_known_args(args, namespace)
        if unknown:
            flags = [flag[2:] for flag in self._option_string_actions if flag.startswith("--")]
            typed = unknown[0].partition("=")[0]
            nearest = get_close_matches(typed.lstrip("-"), flags, 1, 0.7) if typed.startswith("-") else []
            hint = f"; did you mean --{nearest[0]}?" if nearest else ""
            self.error(f"unrecognized arguments: {' '.join(unknown)}{hint}")
        return arguments or Namespace(), unknown

    def _check_value(self, action: Action, value: Any) -> None:
        if action.dest == "command" and value not in (commands := action.choices or ()):
            self.error(unknown_name("command", value, commands))
        if action.choices is not None and value not in action.choices:
            raise ArgumentError(action, unknown_name("choice", str(value), map(str, action.choices)))


def _number(kind: Callable[[str], float], wanted: str, text: str) -> float:
    try:
        return kind(text)
    except ValueError:
        raise ArgumentTypeError(f"must be {wanted}, not {text[:80]!r}") from None
