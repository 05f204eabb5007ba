"""A model as the text of a scene file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cnc_bridge.errors import printable
from cnc_bridge.wording import first_few
from plantsim.geometry.transform import Array
from plantsim.importers.model import Model, Note
from plantsim.importers.writing.forces import size_forces
from plantsim.importers.writing.loops import loop_lines, tie
from plantsim.importers.writing.masses import Masses
from plantsim.importers.writing.meshes import MM, MeshFolder
from plantsim.importers.writing.names import assign, axis_name, node_name
from plantsim.importers.writing.nodes import MATERIAL, Line, NodeWriter, length
from plantsim.importers.writing.record import Record
from plantsim.importers.writing.sizes import bounds, start_of
from plantsim.importers.writing.yaml_text import comment, figure, flow, row, text

_VIEWS = {"overview": (0.55, -0.72, 0.42), "front": (0, -1, 0.05), "side": (1, 0, 0.05), "top": (0, -0.02, 1)}
_DISTANCE = 1.7  # diagonals of the machine; from 1.67 on, the ball round it fits in the viewer's 35 degrees


@dataclass(frozen=True)
class Choices:
    """What the user says of the scene."""

    density: float
    collision: str | None  # as in NodeWriter
    keep_forces: bool


class SceneText:
    """Its maps go by the links' names."""

    def __init__(self, model: Model, choices: Choices, meshes: MeshFolder, earlier: Record) -> None:
        """Stores the meshes as it goes."""
        tied = tie(model)
        model = tied.model
        self._model, self._choices = model, choices
        driven = {link.name: link.joint for link in model.links if link.joint and link.joint.driven}
        self.names = assign({link.name: link.name for link in model.links}, node_name, earlier.nodes)
        wishes = {name: joint.name for name, joint in driven.items() if not joint.mimic}
        uses = Counter(wishes.values())
        keys = {name: wish if uses[wish] == 1 else f"{wish}\n{name}" for name, wish in wishes.items()}
        axes = assign({key: wishes[name] for name, key in keys.items()}, axis_name, earlier.axes)
        self.axes = {name: axes[key] for name, key in keys.items()}
        self.record = Record(nodes=self.names, axes=axes)
        self.box = bounds(model)
        masses = Masses(model, choices.density)
        size = float((self.box[1] - self.box[0]).max()) if self.box else 0.0
        self.forces, force_notes = size_forces(model, masses, size, choices.keep_forces, tied.rates)
        self.notes = [*model.notes, *self._own_notes(wishes), *masses.notes, *force_notes]
        writer = NodeWriter(model, self.names, self.axes, masses.weights, self.forces, meshes, choices.collision)
        self._nodes, self._devices = list(writer.nodes()), list(writer.devices())
        self._loops = [("loops:", ""), *loop_lines(tied.loops, self.names)] if tied.loops else []
        self._no_contact: list[Line] = []

    def exempt_parts(self, why: str) -> None:
        """Keeps the machine's parts from pushing on each other."""
        roots = row(text(self.names[each.name]) for each in self._model.links if not (each.parent or each.free))
        self._no_contact = [("no_contact:", ""), (f"  - {row([roots, roots])}", "")]
        self.notes.append(Note("", f"{why}, so the machine's own parts pass through each other ('no_contact')"))

    def lines(self, source: Path, out: Path) -> list[Line]:
        head = [*self._preface(source, out), "format: 1", f"name: {text(node_name(self._model.name))}", "units: mm"]
        head += ["materials:", f"  {MATERIAL}: {flow({'density': figure(self._choices.density)})}"]
        head += _views(*self.box) if self.box else ()
        devices = [("devices:", ""), *self._devices] if self._devices else []
        return [*((line, "") for line in head), ("nodes:", ""), *self._nodes, *self._loops, *devices, *self._no_contact]

    def _own_notes(self, wishes: dict[str, str]) -> Iterator[Note]:
        for link in self._model.links:
            name, joint = link.name, link.joint
            if self.names[name] != name:
                yield Note(name, f"its node is called {self.names[name]!r}")
            if name in wishes and self.axes[name] != wishes[name]:
                yield Note(name, f"the axis of its joint {wishes[name]!r} is called {self.axes[name]!r}")
            if joint and not joint.mimic and start_of(joint):
                yield Note(name, "0 lies outside its joint's limits, so it starts at the nearer one")

    def _preface(self, source: Path, out: Path) -> Iterator[str]:
        yield from comment(f"Imported by plantsim from {source.name} ({self._model.format}).")
        yield "# Importing again replaces this file. Put your joints, devices and changes in a scene of your own, with"
        yield f"#   include: {text(out.name)}"
        for heading, warning in (("Warnings:", True), ("Assumed:", False)):
            if told := sentences(note for note in self.notes if note.warning == warning):
                yield from ("#", f"# {heading}")
                yield from (line for sentence in told for line in comment(sentence, "- "))


def sentences(notes: Iterable[Note]) -> list[str]:
    """Notes that say the same of several parts become one."""
    alike: dict[str, dict[str, None]] = {}
    for note in notes:
        where = f"line {note.line}" if note.line else ""
        alike.setdefault(note.text, {})[f"{note.part} ({where})" if note.part and where else note.part or where] = None
    told = []
    for said, subjects in alike.items():
        parts = [part for part in subjects if part]
        told.append(printable(f"{first_few(parts)}: {said}" if parts else said))
    return told


def _views(low: Array, high: Array) -> list[str]:
    diagonal = max(float(np.linalg.norm(high - low)), 1 / MM)
    decimals = 2 - int(np.floor(np.log10(diagonal)))
    target = np.round((low + high) / 2, decimals)
    lines = ["views:"]
    for name, direction in _VIEWS.items():
        eye = np.round(target + _DISTANCE * diagonal * np.array(direction), decimals)
        lines.append(f"  {name}: {flow({'eye': row(map(length, eye)), 'target': row(map(length, target))})}")
    return lines
