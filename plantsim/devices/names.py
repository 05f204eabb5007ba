"""A plant's signals by their names and aliases, as a Python program gives them."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from cnc_bridge.errors import InputError, unknown_name
from cnc_bridge.plant import Value
from cnc_bridge.protocol import BridgeError
from cnc_bridge.signals import SignalTable
from plantsim.devices.signals import Board
from plantsim.scene.model import Scene

Given = TypeVar("Given")
Checked = TypeVar("Checked")


class Names:
    """Makes the checks of the wire, and answers by `device.signal`. A refusal is an InputError."""

    def __init__(self, scene: Scene, board: Board) -> None:
        self.aliases: dict[str, str] = {}
        for alias in scene.aliases:
            if alias.signal not in board.values:
                raise alias.place.error(f"alias {alias.name!r}: {unknown_name('signal', alias.signal, board.values)}")
            if alias.name in board.values or alias.name in self.aliases:
                raise alias.place.error(f"alias {alias.name!r}: there is a signal of that name already")
            self.aliases[alias.name] = alias.signal
        self._table = SignalTable(board.input_list, board.output_list, self.aliases)

    def check_inputs(self, changes: Mapping[str, Value]) -> dict[str, Value]:
        return dict(changes) if self._table.are_plain(changes) else _checked(self._table.check_inputs, changes)

    def check_force(self, name: str, value: Value) -> tuple[str, Value]:
        return _checked(self._table.check_any, {name: value}).popitem()

    def resolve(self, name: str) -> str:
        return _checked(self._table.resolve, name).name


def _checked(check: Callable[[Given], Checked], given: Given) -> Checked:
    try:
        return check(given)
    except BridgeError as error:
        raise InputError(error.message) from None
