"""The spindle of a milling machine: its motor, its tool changer, and the way into the cutting process."""

from math import ceil, inf, pi
from typing import TYPE_CHECKING, ClassVar

from plantsim.cutting.machine import Machine
from plantsim.devices.device import Device, Rig
from plantsim.devices.signals import Unit
from plantsim.engines.bodies import Part
from plantsim.engines.closures import root_of
from plantsim.engines.engine import NO_FORCE
from plantsim.scene.fields import NodeName, NodeNames, NotNegative, Positive, Settings, Size, setting
from plantsim.scene.model import DeviceSpec

if TYPE_CHECKING:
    from plantsim.cutting.process import Milling

_RPM = 2 * pi / 60  # rad/s
_OVERLOAD_TIME = 0.05  # s for which the motor's inertia carries it through
_NEWTONS = Unit("N")


class MillingSpindleSettings(Settings):
    node: NodeName = setting("Its origin is the spindle's face, and tools point along its -z")
    table: NodeName = setting("The node that carries the stock and the fixture")
    obstacles: NodeNames | None = setting("What no tool, holder or nose may touch", None, shown="the `table`")
    nose_diameter: Size = setting("Of the spindle, above its face", 0.1, unit="length")
    nose_length: Size = setting("How far up that diameter holds", 0.1, unit="length")
    max_speed: Positive = setting("A higher `speed` gives this one", 12000.0, unit="rpm")
    run_up: NotNegative = setting("From rest to `max_speed`, and back", 1.0, unit="s")
    max_power: Positive = setting("At the tool", 15000.0, unit="W")
    max_torque: Positive = setting("At the tool", 100.0, unit="N m")
    change_time: NotNegative = setting("What a tool change takes, once the spindle stands", 0.0, unit="s")
    max_feed: Size | None = setting("Anything faster counts as a rapid, whatever `rapid` says", None, unit="length/s")
    graze: Size = setting("What a rapid may scrape off, or a holder overlap, without an alarm", 0.00005, unit="length")


class MillingSpindle(Device):
    """A spindle whose tools remove stock along their actual path, and feel the force of it. See
    [cutting](cutting.md).

    The stock, the fixture and the tools come from the run's [set-up](mill.md), and without one it only turns. A plant
    has one such spindle. A new `tool` stops the motor, and it runs up again after the change if `on` is true. A safety
    stop does the same until `on` has been false. It counts as busy while it cuts or changes its tool.
    """

    settings_type = MillingSpindleSettings
    stoppable = True
    example = """
nodes:
  - {name: table, position: [0, 0, -50], shapes: [{box: [600, 400, 100]}]}
  - name: head
    joint: {type: prismatic, axis: [0, 0, 1], limits: [50, 400], start: 300, max_force: 5000}
    mass: 40
devices:
  - {name: spindle, type: milling_spindle, node: head, table: table, max_speed: 8000, change_time: 3}
  - {name: z, type: axis, joint: head}
"""
    alarms: ClassVar[dict[str, str]] = {
        "rapid_into_stock": "A tool meets the stock in a rapid move; once for each line",
        "holder_collision": "A shank, a holder or the nose meets the stock, or a tool is loaded where the stock is",
        "fixture_collision": "A tool, its holder or the nose meets the fixture or one of the `obstacles`",
        "spindle_stopped": "A tool is fed into the stock while the spindle stands; again only after it has turned",
        "spindle_overload": "The cut needs more than `max_torque` or `max_power` for 0.05 s. The speed does not drop",
        "tool_overload": "The cut would break the tool: by its force, too thick a chip, or no hole to tap or ream",
        "wrong_tool": "A drill, a tap or a reamer is fed sideways, deeper than its point",
        "wrong_direction": "A tool is fed into the stock while it turns against its [`hand`](mill.md#tools)",
        "no_tool": "The set-up lacks the tool that is asked for, or an empty spindle turns and is fed",
    }

    def __init__(self, spec: DeviceSpec, rig: Rig, settings: MillingSpindleSettings) -> None:
        super().__init__(spec, rig)
        self._settings = settings
        first = rig.setup.first_tool if rig.setup else 0
        self._add_inputs(first)
        self._add_outputs(first)
        self._speed = 0.0  # rpm
        self._ramp = settings.max_speed * rig.cycle / settings.run_up if settings.run_up else inf
        self._loaded = self._wanted = first
        self._change_cycles, self._cycles_left = ceil(round(settings.change_time / rig.cycle, 6)), 0
        self._tripped = False  # by a safety device, until `on` has been false
        self._overload_cycles, self._told_overload = 0, -1  # the latter is a line
        self._shown_cutting = False
        self._milling = self._start_process()
        self.wake()

    def _add_inputs(self, first: int) -> None:
        self._on = self.add_input("on", False, about="The motor runs")
        self._reverse = self.add_input("reverse", False, about="It turns anticlockwise, seen from the spindle (M4)")
        self._set_speed = self.add_input("speed", 0.0, Unit("rpm"), limits=(0, 1e6), about="What the motor runs at")
        self._tool = self.add_input("tool", first, limits=(0, 1e9), about="The number of the tool to load; 0 for none")
        self._line = self.add_input("line", 0, limits=(0, 1e9), about="The program's line, for alarms; 0 if unknown")
        self._rapid = self.add_input("rapid", False, about="The axes are in a rapid move, and have left the cut")
        self._probing = self.add_input(
            "probing", False, about="A probe move is on, in which a cutter at rest feels too"
        )

    def _add_outputs(self, first: int) -> None:
        add, length = self.add_output, self.rig.board.length
        self._at_speed = add("at_speed", False, about="It is `on`, and has reached its speed")
        self._stopped = add("stopped", True, about="It stands")
        self._actual_speed = add("actual_speed", 0.0, Unit("rpm"), about="Negative in `reverse`")
        self._loaded_tool = add("loaded_tool", first, about="The number of the tool in the spindle")
        self._changing = add("changing", False, about="A tool change is under way")
        self._cutting = add("cutting", False, about="The tool takes chips")
        self._forces = [
            add(f"force_{axis}", 0.0, _NEWTONS, about=f"On the tool, along the world's {axis}") for axis in "xyz"
        ]
        self._force = add("force", 0.0, _NEWTONS, about="The size of that force, which is the mean over a turn")
        self._torque = add("torque", 0.0, Unit("N m"), about="What the cut takes")
        self._power = add("power", 0.0, Unit("W"), about="What the cut takes")
        self._deflection = add("deflection", 0.0, length, about="How far the tool's tip is bent aside")
        self._mass = add("stock_mass", 0.0, Unit("kg"), about="What is left of the stock")
        self._probe = add("probe", False, about="The probe touches something, or a `probing` cutter the stock")
        self._probe_travel = add("probe_travel", 0.0, length, about="How far the probe is past the point of touch")

    def _start_process(self) -> "Milling | None":
        rig, settings = self.rig, self._settings
        spindle, table = self.mount(settings.node), rig.world.frame_of(settings.table)
        for key, frame in (("node", spindle), ("table", table)):
            if isinstance(root_of(frame.body), Part):
                raise self.error(key, f"{frame.name!r} must be part of the machine, and not a free body")
        if rig.setup is None:
            return None
        if rig.milling:
            raise self.error("type", "a plant can mill with one milling_spindle only")
        from plantsim.cutting.process import Milling

        machine = Machine(
            name=self.name,
            world=rig.world,
            engine=rig.engine,
            dt=rig.dt,
            spindle=spindle,
            table=table,
            obstacles=(table,) if settings.obstacles is None else tuple(map(rig.world.frame_of, settings.obstacles)),
            nose_diameter=settings.nose_diameter,
            nose_length=settings.nose_length,
            graze=settings.graze,
            max_feed=settings.max_feed or inf,
            clock=lambda: rig.time,
            alarm=rig.alarm,
            swapped=rig.swapped,
        )
        milling = rig.milling = Milling(machine, rig.setup)
        rig.after_step.append(milling.step)
        for joint in milling.chain.joints:
            joint.on_wake.append(self.wake)
        self._mass.set(milling.mass)
        return milling

    @property
    def turns(self) -> bool:
        return self._speed != 0

    @property
    def loaded_diameter(self) -> float:
        return self._milling.tool.diameter if self._milling and self._milling.tool else 0.0

    @property
    def _driven(self) -> bool:
        return bool(self._on.value) and not self._tripped and self._wanted == self._loaded

    @property
    def _target(self) -> float:
        speed = min(self._set_speed.value, self._settings.max_speed) if self._driven else 0.0
        return -speed if self._reverse.value else speed

    def start_cycle(self) -> None:
        self._tripped = self.inhibited or (self._tripped and bool(self._on.value))
        if self._tool.value != self._wanted:
            self._wanted, self._cycles_left = int(self._tool.value), self._change_cycles
        if (target := self._target) != self._speed:
            self._speed = min(max(target, self._speed - self._ramp), self._speed + self._ramp)
        if milling := self._milling:
            # A tap passes through rest at the bottom of its hole.
            tapping = self._speed == 0 and milling.tool is not None and milling.tool.kind == "tap" and self._driven
            line, rapid, probing = int(self._line.value), bool(self._rapid.value), bool(self._probing.value)
            milling.start_cycle(line, rapid, self._speed * _RPM, self.turns or tapping, probing)

    def end_cycle(self) -> bool:
        milling, unsettled = self._milling, False
        if milling:
            unsettled = milling.end_cycle() or any(joint.awake for joint in milling.chain.joints)
        changing = self._wanted != self._loaded and self._change()
        if milling:
            self._show_process(milling)
        self._at_speed.set(self._driven and self._speed == self._target)
        self._stopped.set(not self._speed)
        self._actual_speed.set(self._speed)
        self.set_busy(self._shown_cutting or changing)
        self._changing.set(self._wanted != self._loaded)
        return unsettled or changing or self._speed != self._target

    def _change(self) -> bool:
        """Go on with a tool change, and say whether it was at work."""
        if self._speed or self.inhibited:
            return not self.inhibited
        self._cycles_left -= 1
        if self._cycles_left <= 0:
            self._loaded = self._wanted
            self._loaded_tool.set(self._loaded)
            if self._milling:
                self._milling.load(self._loaded)
        return True

    def _show_process(self, milling: "Milling") -> None:
        cutting = milling.force is not NO_FORCE or milling.deflection > 0
        if cutting or self._shown_cutting:
            x, y, z = force = milling.chain.to_world(milling.force)
            for output, value in zip(self._forces, force, strict=True):
                output.set(value)
            self._force.set((x * x + y * y + z * z) ** 0.5)
            self._torque.set(milling.torque)
            self._power.set(milling.power)
            self._deflection.set(milling.deflection)
            self._cutting.set(milling.force is not NO_FORCE)
            self._check_load(milling)
        self._shown_cutting = cutting
        self._mass.set(milling.mass)
        travel = milling.probe.travel if milling.probe else None
        self._probe.set(travel is not None)
        self._probe_travel.set(travel or 0.0)

    def _check_load(self, milling: "Milling") -> None:
        settings, torque, power = self._settings, milling.torque, milling.power
        if torque <= settings.max_torque and power <= settings.max_power:
            self._overload_cycles = 0
            return
        self._overload_cycles += 1
        if self._overload_cycles == ceil(round(_OVERLOAD_TIME / self.rig.cycle, 6)) and (
            milling.line != self._told_overload or not milling.line
        ):
            self._told_overload = milling.line
            need = f"{torque:.3g} N m, and the spindle has {settings.max_torque:g}"
            if torque <= settings.max_torque:
                need = f"{power / 1e3:.3g} kW, and the spindle has {settings.max_power / 1e3:g}"
            milling.report("spindle_overload", f"tool {milling.tool_number} needs {need}", milling.line, milling.tip)
