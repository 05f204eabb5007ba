"""The snapshots of a running plant."""

from typing import TYPE_CHECKING

from plantsim.capture.contacts import contact_points
from plantsim.capture.forms import Forms
from plantsim.capture.layout import layout_of
from plantsim.capture.milling import sweeps_of
from plantsim.devices.tools.tool_drive import ToolDrive
from plantsim.engines.bodies import Part
from plantsim.simulation import Simulation
from plantsim.snapshots.snapshot import ContactPoint, Cut, PartView, Snapshot
from plantsim.snapshots.sweeps import Sweeps

if TYPE_CHECKING:
    from plantsim.capture.program import WatchedProgram


class Capture:
    """For use on the thread that runs the cycle, between cycles or steps. It follows the plant through its resets.

    It costs nothing until it is asked, but for a row for each of a mill's cuts. A snapshot shares nothing with the
    plant that will change, and shares with the one before it all that has not changed.
    """

    def __init__(self, simulation: Simulation, program: "WatchedProgram | None" = None) -> None:
        self._simulation, self._program = simulation, program
        self.layout = layout_of(simulation, program.program if program else None)
        if self.layout.mill:  # so that no cut is missed
            simulation.after_reset.append(self._follow)
        self._last = Snapshot(-1.0, -1.0, {}, {}, {})
        # The engine's contacts, and what became of them.
        self._shown: tuple[object, tuple[ContactPoint, ...]] = (None, ())
        self._follow()

    def _follow(self) -> None:
        rig = self._rig = self._simulation.rig
        self._forms = Forms(rig)
        self._joints = list(rig.world.joints.values())
        self._positions: list[float] | None = None
        self._cutters = [device.cutter for device in rig.devices.values() if isinstance(device, ToolDrive)]
        self._views: dict[Part, PartView] | None = None
        self._log = sweeps_of(rig.milling) if rig.milling else None

    def snapshot(self, contacts: bool = False) -> Snapshot:
        simulation, last = self._simulation, self._last
        if simulation.rig is not self._rig:
            self._follow()
        values, joints, parts = last.values, last.joints, last.parts
        if simulation.values != values:
            values = dict(simulation.values)
        if (positions := [joint.position for joint in self._joints]) != self._positions:
            self._positions, joints = positions, dict(zip(self._rig.world.joints, positions, strict=True))
        if (views := self._part_views()) != self._views:
            self._views, parts = views, {part.name: view for part, view in views.items()}
        colliding, points = self._colliding(), self._contacts() if contacts else ()
        colliding = last.colliding if colliding == last.colliding else colliding
        points = last.contacts if points == last.contacts else points
        unforced = last.unforced if simulation.unforced == last.unforced else dict(simulation.unforced)
        faults, at_device = simulation.faults, simulation.at_device
        at_device = last.at_device if at_device == last.at_device else at_device
        sweeps, log, place = last.sweeps, self._log, self._program.place() if self._program else None
        if log and not (sweeps and sweeps.log is log and sweeps.count == log.count):
            sweeps = Sweeps(log, log.count)
        elapsed, time = simulation.elapsed, simulation.time
        same = values is last.values and joints is last.joints and parts is last.parts and points is last.contacts
        same = same and colliding is last.colliding and unforced is last.unforced
        same = same and faults is last.faults and at_device is last.at_device
        same = same and sweeps is last.sweeps and place == last.place
        if not (same and (elapsed, time) == (last.elapsed, last.time)):
            self._last = Snapshot(
                elapsed, time, values, joints, parts, colliding, points, unforced, faults, at_device, sweeps, place
            )
        return self._last

    def _part_views(self) -> dict[Part, PartView]:
        cutting: dict[Part, tuple[Cut, ...]] = {}
        for cutter in self._cutters:
            for part, cuts in cutter.unrecorded() if cutter.engaged else ():
                cutting[part] = cutting.get(part, ()) + cuts
        views, known = {}, self._views or {}
        for part in self._rig.world.parts:
            view, pose, cuts = known.get(part), part.pose, cutting.get(part, ())
            form = self._forms.of(part, view.form if view else None)
            if view is None or view.to_world is not pose or view.form is not form or view.cutting != cuts:
                view = PartView(pose, form, cuts)
            views[part] = view
        return views

    def _colliding(self) -> frozenset[str]:
        """With a node on a free part, that part too."""
        names, frames = self._simulation.monitor.colliding(), self._rig.world.frames
        if not names:
            return frozenset()
        bodies = [frames[name].body for name in names if name in frames]
        return frozenset(names.union(body.name for body in bodies if isinstance(body, Part)))

    def _contacts(self) -> tuple[ContactPoint, ...]:
        simulation = self._simulation
        if simulation.unstable:
            return ()
        if (contacts := self._rig.engine.all_contacts()) is not self._shown[0]:
            self._shown = contacts, contact_points(contacts, simulation.scene.gravity)
        return self._shown[1]
