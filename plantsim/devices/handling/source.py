"""Lays stock bars into the plant, as a crane would."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from plantsim.devices.device import Device, Rig
from plantsim.devices.handling.room import room_for
from plantsim.engines.bodies import Part, loose_part
from plantsim.geometry.distance import gap
from plantsim.geometry.section import Bar
from plantsim.geometry.transform import translation
from plantsim.machining.stock import as_rolled
from plantsim.scene.fields import NodeName, Point, Settings, Share, Size, setting
from plantsim.scene.model import DeviceSpec
from plantsim.scene.schema import Color, SectionEntry

_SHORTEST = 0.01  # m that the fault `wrong_length` leaves of a bar


class SourceSettings(Settings):
    at: Point = setting("The corner of the bar's bounding box", (0.0, 0.0, 0.0), unit="length")
    node: NodeName | None = setting("The node that it is mounted on", None)
    max_length: Size | None = setting(
        "Stock of a greater nominal length is refused when the plant is built", None, unit="length"
    )
    stock: list[SectionEntry] | None = setting(
        "A list of sections, written as for the `section` shape", None, shown="the work order's"
    )
    tolerance: Share = setting("The share of the rolling tolerances, from 0 to 1, within which bars are off size", 0.0)
    color: Color = setting("Of its bars in the viewer, written as for a node", None, shown="steel")


class Source(Device):
    """Lays stock bars, named `bar_1`, `bar_2` and so on. A bar runs from `at` along +x, with its height along +y and
    its width along +z, and has the material of the source's `node`.

    With a `tolerance`, each bar's length, height and web offset are [off size](machining.md#imperfect-stock). The
    errors depend on the scene's `seed` and on the bar's place in the stock, and not on which source lays it.
    """

    settings_type = SourceSettings
    example = """
nodes:
  - {name: floor, position: [0, 0, -50], shapes: [{box: [8000, 2000, 100]}]}
devices:
  - name: crane
    type: source
    tolerance: 1
    stock: [{code: I, height: 200, width: 100, flange: 8.5, web: 5.6, radius: 12, length: 3000}]
"""

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: SourceSettings) -> None:
        super().__init__(spec, rig)
        self._mount, self._at = self.mount(settings.node), translation(settings.at)
        self._stock, self._size, self._tolerance = rig.workshop.stock, rig.workshop.stock_size, settings.tolerance
        if settings.stock is not None:
            self._stock = deque(Bar(entry.section(), entry.length) for entry in settings.stock)
            self._size = len(self._stock)
        for bar in self._stock:
            if settings.max_length and bar.length > settings.max_length + 1e-9:
                raise self.error("max_length", f"a stock bar of {bar.length * 1000:g} mm is longer than this")
        self._request = self.add_input(
            "request", False, about="Lays one bar as soon as there is room. It must go false before the next"
        )
        self._done = self.add_output("done", False, about="The bar of this request has been laid")
        self._blocked = self.add_output("blocked", False, about="Something lies in the bar's bounding box")
        self._remaining = self.add_output("remaining", len(self._stock), about="Bars not yet laid")
        self._laid = False
        self.length_error = 0.0  # m by which its bars are longer than the order says
        self.on_laid: Callable[[], None] = lambda: None
        rig.world.on_part_added.append(lambda _: self.wake())  # another source may draw on the same stock
        self._color = settings.color
        if self._stock:
            size = np.max([(bar.length, bar.section.height, bar.section.width) for bar in self._stock], axis=0)
            self.show("zone", self._mount, settings.at, settings.at + size, active="blocked")

    def end_cycle(self) -> bool:
        self._laid = self._laid and bool(self._request.value)
        blocked = False
        if self._request.value and not self._laid and self._stock:
            bar = self._next_bar()
            blocked = not self._has_room(bar)
            if not blocked:
                bar_to_world = self._mount.to_world @ self._at
                self.rig.workshop.lay(bar, self._mount.material, bar_to_world, self._stock.popleft(), self._color)
                self._laid = True
                self.on_laid()
        self._done.set(self._laid)
        self._blocked.set(blocked)
        self._remaining.set(len(self._stock))
        return blocked

    def samples(self) -> list[Part]:
        """One of each kind of bar still to come, at its nominal size and where it would be laid, but in no world."""
        material, pose = self._mount.material, self._mount.to_world @ self._at
        bars = {(bar.section, bar.length): bar for bar in self._stock}.values()
        return [
            loose_part(f"{self.name}.bar", pose, bar.convexes(), material, bar.inertial().scaled(material.density))
            for bar in bars
        ]

    def _next_bar(self) -> Bar:
        bar = self._stock[0]
        if self._tolerance:
            bar = as_rolled(bar, self._tolerance, self.rig.random(f"stock/{self._size - len(self._stock)}"))
        return replace(bar, length=max(bar.length + self.length_error, _SHORTEST)) if self.length_error else bar

    def _has_room(self, bar: Bar) -> bool:
        size = x, y, z = bar.length, bar.section.height, bar.section.width
        space = room_for(size, self._mount.to_world @ self._at @ translation((x / 2, y / 2, z / 2)))
        return all(gap(space, frame.placed()) > 0 for frame in self.rig.world.present_frames() if frame.contact)
