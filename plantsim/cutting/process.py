"""The cutting process of one spindle and one stock."""

from collections.abc import Callable
from math import dist, hypot

from plantsim.cutting.carving import Carving
from plantsim.cutting.chain import Chain
from plantsim.cutting.machine import Machine
from plantsim.cutting.obstacles import Obstacles
from plantsim.cutting.pieces import loose_pieces
from plantsim.cutting.probe import Probe
from plantsim.cutting.reaction import Reaction
from plantsim.cutting.records import Finding, Piece, ToolUse
from plantsim.cutting.setup import MillSetup
from plantsim.cutting.stock import Stock
from plantsim.cutting.strength import fatal
from plantsim.cutting.sweep import Sweep
from plantsim.cutting.tool import Tool
from plantsim.cutting.trail import Doing
from plantsim.cutting.warming import warm_up
from plantsim.cutting.work import Work
from plantsim.engines.engine import NO_FORCE
from plantsim.geometry.transform import Transform, Vector

MAX_FINDINGS = 10_000
_OVERRUN = 0.001  # m by which a cutter that touches off may pass the surface
_CREEP = 1e-7  # m in a cycle, which counts as standing


class Milling:
    """Places and forces are in the stock's frame."""

    def __init__(self, machine: Machine, setup: MillSetup) -> None:
        if setup.blank:
            warm_up()
        self.setup, self.spindle, self.table = setup, machine.spindle, machine.table
        self.stock = Stock(setup.blank, setup.grid) if setup.blank else None
        self.listeners: list[Callable[[Sweep], None]] = []  # of each sweep that removes something
        self.usage: dict[int, ToolUse] = {}
        self.findings: list[Finding] = []
        self.chain = Chain(machine.spindle, machine.table, setup.stock_to_table)
        self.tool: Tool | None = None
        self.tool_number = 0
        self.probe: Probe | None = None
        self.speed = 0.0  # rad/s; above 0 is clockwise
        self._machine = machine
        self._doing = Doing()
        self._work: Work | None = None
        self._use = ToolUse(machine.dt, machine.clock)
        self._obstacles = Obstacles(machine, setup, self._report_obstacle)
        self._reaction = Reaction(machine, self.chain, self.stock, setup)
        self._cycle_tip = self.chain.tip()
        self._broken: Callable[[], bool] | None = None
        self._told: set[str] = set()  # the kinds of alarm that come once for each loading
        self.load(setup.first_tool)

    @property
    def stock_to_world(self) -> Transform:
        return self.chain.stock_to_world

    @property
    def line(self) -> int:
        return self._doing.line

    @property
    def tip(self) -> Vector:
        """Bent as it is."""
        return self._work.tip if self._work else self.chain.tip()

    @property
    def force(self) -> Vector:
        """On the tool."""
        return self._work.force if self._work else NO_FORCE

    @property
    def torque(self) -> float:
        return self._work.bite.torque if self._work and self._work.bite else 0.0

    @property
    def power(self) -> float:
        return self.torque * abs(self.speed)

    @property
    def deflection(self) -> float:
        return hypot(*self._work.offset) if self._work else 0.0

    @property
    def mass(self) -> float:
        return self.stock.volume * self.setup.material.density if self.stock else 0.0

    def load(self, number: int) -> None:
        self.flush()
        machine, stock = self._machine, self.stock
        self.tool_number, self.tool = number, (tool := self.setup.tools.get(number))
        self.chain.fit(tool.length if tool else 0.0)
        self._cycle_tip = tip = self.chain.tip()
        unused = ToolUse(machine.dt, machine.clock)
        self._use = self.usage.setdefault(number, unused) if tool else unused
        self._told.clear()
        if stock:
            carving = Carving(machine, stock, number, tool, self._use, self.report, self._tell)
            carving.broken = self._broken
            self._work = Work(machine, self.chain, stock, self.setup.material, number, tool, carving)
            self._work.begin(self._doing)
            self._work.turn(self.speed)
            carving.check_loading(tip, self.chain.axis, self.line)
        if number and not tool:
            self._first_alarm("no_tool", f"the set-up has no tool {number}, so the spindle is empty")
        self.probe = Probe(tool, stock, self._obstacles, self.chain) if tool and tool.kind == "probe" else None
        self._obstacles.fit(tool)

    def break_off(self, broken: Callable[[], bool] | None) -> None:
        """`broken` is asked whenever the tool meets the stock."""
        if work := self._work:
            work.carving.broken = (lambda: True) if work.carving.stump else None  # for the way that it has made so far
            work.trail.flush()
            work.carving.broken = broken
        self._broken = broken

    def start_cycle(self, line: int, rapid: bool, speed: float, turning: bool, probing: bool) -> None:
        doing, work = self._doing, self._work
        feeling = (probing or doing.feeling) and self._touch_off(probing, turning)
        if line != doing.line or rapid != doing.rapid or turning != doing.turning or feeling != doing.feeling:
            self._doing = Doing(line, rapid, turning, feeling)
            if work:
                work.begin(self._doing)
        if speed != self.speed:
            self.speed = speed
            if work:
                work.turn(speed)

    def _touch_off(self, probing: bool, turning: bool) -> bool:
        """Whether a cutter serves as a probe. It does so until it has backed off, unless it goes too far."""
        if not self.tool or self.tool.kind == "probe":
            return False
        travel = self.probe.travel if self.probe else None
        if turning or not (probing or travel is not None):
            self.probe = None
            return False
        self.probe = self.probe or Probe(self.tool, self.stock, self._obstacles, self.chain)
        if travel is not None and travel > _OVERRUN:
            self.probe = self.probe if probing else None
            return False
        return True

    def step(self) -> None:
        if work := self._work:
            work.step()
            if work.force is not NO_FORCE or self._reaction.acting:
                self._react(work)
        if self.probe:
            self.probe.step()

    def _react(self, work: Work) -> None:
        bite = work.bite
        torque = bite.torque if bite else 0.0
        self._reaction.exert(work.force, bite.height if bite else 0.0, torque if self.speed > 0 else -torque)
        if work.force is not NO_FORCE:
            self._use.add(self._doing.line, hypot(*work.force), torque, torque * abs(self.speed), hypot(*work.offset))

    def end_cycle(self) -> bool:
        """Whether there is more to do, even if no joint moves."""
        work, doing = self._work, self._doing
        before, self._cycle_tip = self._cycle_tip, self.chain.tip()
        standing = dist(before, self._cycle_tip) < _CREEP
        if not (self.tool or standing or doing.rapid) and doing.turning:
            self._first_alarm("no_tool", "the spindle turns and is fed, but holds no tool")
        if not work:
            return False
        if work.trail.doing.rapid or not doing.turning or (standing and work.settled):
            work.trail.flush()
        if work.force is not NO_FORCE:
            self._check_tool(work)
        self._reaction.weigh()
        return not (standing and work.settled)

    def _check_tool(self, work: Work) -> None:
        tool, bite = self.tool, work.bite
        assert tool and bite and work.bending
        if work.bending.breaking:
            self._first_alarm(
                "tool_overload", f"a force of {hypot(*work.force):,.0f} N would break tool {self.tool_number}"
            )
        # A rapid has an alarm of its own.
        elif not work.trail.doing.rapid and (cause := fatal(bite, self.chain.axis, self.setup.material)):
            self._first_alarm("tool_overload", f"tool {self.tool_number} would break: {cause}")
        if tool.kind in ("drill", "tap", "reamer") and bite.mills(self.chain.axis, self._machine.graze):
            self._first_alarm(
                "wrong_tool", f"tool {self.tool_number} is a {tool.kind}, and was fed sideways in the stock"
            )
        if tool.hand == ("left" if self.speed > 0 else "right") and not work.trail.doing.rapid:
            code, other = ("M3", "right") if self.speed > 0 else ("M4", "left")
            cause = f"tool {self.tool_number} turned backwards in the stock, under {code}"
            self._first_alarm("wrong_direction", f"{cause} (a {other}-hand tool needs hand={other} in the set-up)")

    def _first_alarm(self, kind: str, cause: str) -> None:
        if kind not in self._told:
            self._told.add(kind)
            self.report(kind, cause, self.line, self.tip)

    def flush(self) -> None:
        """Bring the stock up to the tool. This changes the forces that follow, so it is for the end of a run."""
        if self._work:
            self._work.trail.flush()
            self._work.carving.release()

    def loose_pieces(self) -> list[Piece]:
        return loose_pieces(self.stock) if self.stock else []

    def report(self, kind: str, cause: str, line: int, tip: Vector) -> None:
        x, y, z = (round(each * 1e3, 2) + 0.0 for each in tip)
        message = f"{f'line {line}: ' if line else ''}{cause}, with the tip at X{x:g} Y{y:g} Z{z:g} mm on the part"
        if len(self.findings) < MAX_FINDINGS:
            self.findings.append(Finding(self._machine.clock(), kind, line, self.tool_number, tip, message))
        self._machine.alarm(kind, message, (self.spindle.name,))

    def _report_obstacle(self, part: str, obstacle: str) -> None:
        name = f"tool {self.tool_number}"
        name = {"tip": name, "nose": "the spindle's nose"}.get(part, f"the {part} of {name}")
        self.report("fixture_collision", f"{name} ran into {obstacle}", self.line, self.chain.tip())

    def _tell(self, sweep: Sweep) -> None:
        for listener in self.listeners:
            listener(sweep)
