"""Each input has one owner: the one that the user or a party has declared, or else the first to write it."""

import re
import reprlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from cnc_bridge.errors import InputError
from cnc_bridge.protocol import BridgeError
from cnc_bridge.signals import SignalTable

CONTROLLER = "controller"  # stands for whichever controller has the plant, whatever it calls itself

_NAME = re.compile(r"\w[\w.:@-]{0,63}")


@dataclass(eq=False)
class Party:
    """A controller or a peer, while it is connected."""

    name: str
    declared: frozenset[str]
    inputs: set[str] = field(default_factory=set)  # all that it owns


class Ownership:
    """`reserved` maps an owner's name to patterns. These inputs are its own even while it is away."""

    def __init__(self, signals: SignalTable, reserved: Mapping[str, Iterable[str]]) -> None:
        self._reserved: dict[str, str] = {}
        for owner, patterns in reserved.items():
            try:
                check_name(owner)
                names = signals.matching_inputs([patterns] if isinstance(patterns, str) else list(patterns))
            except BridgeError as error:
                raise InputError(f"the inputs of {owner!r}: {error}") from None
            for name in names:
                if self._reserved.setdefault(name, owner) != owner:
                    raise InputError(f"{name!r} cannot belong to both {self._reserved[name]!r} and {owner!r}")
        self.owners = dict(self._reserved)  # input to owner; replaced, never changed in place

    def check_entry(self, name: str, declared: Collection[str], leaving: Party | None, controls: bool = True) -> None:
        """Refuse a party whose inputs would be another's even after `leaving` has gone."""
        freed = leaving.inputs.difference(self._reserved) if leaving else set()
        self.check(Party(name, frozenset(), self._reserved_for(name, controls) | freed), declared)

    def enter(self, name: str, declared: Collection[str], controls: bool = False) -> Party:
        """Give a party what it declares and what is reserved for it."""
        reserved = self._reserved_for(name, controls)
        party = Party(name, frozenset(reserved.union(declared)), reserved)
        self.claim(party, declared)
        return party

    def check(self, party: Party, names: Collection[str]) -> list[str]:
        """Refuse another's inputs, and return those that have no owner yet."""
        if party.inputs.issuperset(names):
            return []
        new = [name for name in names if name not in party.inputs]
        if taken := [name for name in new if name in self.owners]:
            more = f" (and {len(taken) - 1} more of these inputs have another owner)" if taken[1:] else ""
            owner = self.owners[taken[0]]
            raise BridgeError("not_owner", f"{taken[0]!r} belongs to {owner!r}, so {party.name!r} cannot set it{more}")
        return new

    def claim(self, party: Party, names: Collection[str]) -> None:
        if not party.inputs.issuperset(names) and (new := self.check(party, names)):
            party.inputs.update(new)
            self.owners = self.owners | dict.fromkeys(new, party.name)

    def release(self, party: Party, keep: Collection[str] = ()) -> None:
        freed = party.inputs.difference(keep)
        party.inputs -= freed
        self.owners = {name: owner for name, owner in self.owners.items() if name not in freed} | self._reserved

    def _reserved_for(self, name: str, controls: bool) -> set[str]:
        titles = (name, CONTROLLER) if controls else (name,)
        return {signal for signal, owner in self._reserved.items() if owner in titles}


def check_name(name: object) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise BridgeError(
            "bad_message", f"a 'name' is 1 to 64 letters, digits and any of _ . : @ -, not {reprlib.repr(name)}"
        )
    return name
