"""The plant's own input: the stock to lay on the feeder, the parts to inspect or to sort, or a mill's set-up."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cnc_bridge.emulator.balancer import BalancerData, balancer_control
from cnc_bridge.emulator.control import Control
from cnc_bridge.emulator.drill_saw import control_for
from cnc_bridge.emulator.dstv import Part, read_part
from cnc_bridge.emulator.line_data import LineData
from cnc_bridge.emulator.nesting import Job, plan_job
from cnc_bridge.emulator.pieces import plan_piece
from cnc_bridge.emulator.sorter import sorter_control
from cnc_bridge.emulator.sorter_data import SorterData
from cnc_bridge.errors import InputError, unknown_name
from plantsim.geometry.section import Bar, Section
from plantsim.machining.stock import MM, section_of
from plantsim.mill_order.files import find_job_file
from plantsim.planning.recognising import is_for_robot
from plantsim.scene.fields import validate
from plantsim.scene.model import Scene, Scope

if TYPE_CHECKING:
    from cnc_bridge.emulator.joints.control import JointControl
    from cnc_bridge.emulator.nc import ProgramControl
    from plantsim.mill_order.order import MillOrder

FilePath = str | PathLike[str]
SetupSource = FilePath | Mapping[str, Any]  # a set-up file, or its keys
_CONTROLLERS = ("drill-saw", "sorter", "balancer")
_NUMBER = r"\d{1,6}(?:\.\d+)?"
_STOCK = re.compile(rf"(?:([a-z]) ?({_NUMBER}(?:x{_NUMBER}){{3,4}}):)?({_NUMBER})", re.IGNORECASE)


@dataclass(frozen=True)
class WorkOrder:
    job: Job | None
    stock: tuple[Bar, ...]
    warnings: tuple[str, ...]
    sorter: SorterData | None = None  # its batch is the order
    program: "ProgramControl | JointControl | None" = None  # it takes the place of the scene's own controller
    mill: "MillOrder | None" = None
    program_path: Path | None = None  # also of one that another controller runs
    files: tuple[Path, ...] = ()  # of the program and the set-up
    balancer: BalancerData | None = None

    @property
    def control(self) -> Control | None:
        """The emulated controller that carries it out, if there is anything to do."""
        if self.program:
            return self.program
        if self.balancer:
            return balancer_control(self.balancer)
        return control_for(self.job) if self.job else sorter_control(self.sorter) if self.sorter else None

    def without_slots(self) -> "WorkOrder":
        """As a line that cannot mill would undertake it."""
        if self.job is None:
            return self
        line = self.job.line.model_copy(update={"reach": (0.0, 0.0)})
        plain = {piece: plan_piece(piece.part, line) for piece in self.job.pieces}
        bars = tuple(replace(bar, pieces=tuple((plain[piece], x) for piece, x in bar.pieces)) for bar in self.job.bars)
        return replace(self, job=replace(self.job, line=line, pieces=tuple(plain.values()), bars=bars))


def machine_data(scene: Scene) -> LineData | SorterData | BalancerData | None:
    if scene.controller is None:
        return None
    kind, scope = scene.controller.get("type", "drill-saw"), Scope(1.0, scene.nodes)
    if kind == "sorter":
        return validate(SorterData, scene.controller, scope, "controller")
    if kind == "balancer":
        return validate(BalancerData, scene.controller, scope, "controller")
    if kind != "drill-saw":
        raise scene.controller.place_of("type").error(unknown_name("controller type", str(kind), _CONTROLLERS))
    return validate(LineData, scene.controller, scope, "controller")


def line_data(scene: Scene) -> LineData | None:
    data = machine_data(scene)
    return data if isinstance(data, LineData) else None


def several(given: Any) -> tuple[Any, ...]:
    """The Python API takes one file, name or length in place of a list of them."""
    return (given,) if isinstance(given, str | PathLike | int | float) else tuple(given)


def read_work_order(
    scene: Scene,
    files: FilePath | Sequence[FilePath],
    stock: Sequence[str | float],
    program: FilePath | None = None,
    setup: SetupSource | None = None,
    owner: str | None = None,
) -> WorkOrder:
    """`owner` is the file that names the set-up, if one does."""
    files, stock = several(files), several(stock)
    mills = any(device.type == "milling_spindle" for device in scene.devices)
    if mills and files and scene.controller is None:
        raise InputError("a mill takes no DSTV job; give its G-code with --program", scene.path)
    order = _for_the_line(scene, files, () if mills else stock)
    if program is not None and is_for_robot(scene, path := find_job_file(program)):
        from plantsim.planning.ordering import robot_order

        control, warnings = robot_order(scene, path)
        rest = read_work_order(scene, files, stock, None, setup, owner)
        warnings, read = (*rest.warnings, *warnings), (*rest.files, path)
        return replace(rest, warnings=warnings, sorter=None, program=control, program_path=path, files=read)
    if program is None and setup is None and not (mills and stock):
        return order
    from plantsim.mill_order.reading import read_program_order

    found = read_program_order(scene, program, setup, stock if mills else (), owner)
    return replace(
        order,
        warnings=(*order.warnings, *found.warnings),
        sorter=None if found.control else order.sorter,
        program=found.control,
        mill=found.mill,
        program_path=Path(found.control.path) if found.control else None,
        files=found.files,
    )


def _for_the_line(scene: Scene, files: Sequence[FilePath], stock: Sequence[str | float]) -> WorkOrder:
    """A plain length in `stock` is one that nesting may choose. Bars given in full are laid as they are, in order."""
    line = machine_data(scene)
    if isinstance(line, SorterData):
        if files or stock:
            raise InputError("a sorter takes no job and no stock; its order is controller.batch", scene.path)
        return WorkOrder(None, (), (), line)
    if isinstance(line, BalancerData):
        if files or stock:
            raise InputError("a balancer takes no job and no stock; its order is controller.targets", scene.path)
        return WorkOrder(None, (), (), balancer=line)
    if stock and not any(device.type == "source" for device in scene.devices):
        raise InputError("the scene has no 'source' device to lay stock bars, and no 'milling_spindle'", scene.path)
    entries = [_stock_entry(str(entry)) for entry in stock]
    lengths = [length for section, length in entries if section is None]
    bars = tuple(Bar(section, length / MM) for section, length in entries if section)
    if files and not any(device.type == "source" for device in scene.devices):
        raise InputError("the scene has no 'source' device to lay stock bars", scene.path)
    if not files:
        if lengths:
            raise InputError("without a job, stock needs its section, as in I300x150x10.7x7.1x15:6000")
        return WorkOrder(None, bars, ())
    parts = [read_part(find_job_file(file)) for file in files]
    if line is None:
        raise InputError("the scene has no 'controller' section, so no job can be planned for it", scene.path)
    job = plan_job(parts, line, lengths or [length for _, length in entries])
    nested = tuple(Bar(section_of(bar.profile), bar.length / MM) for bar in job.bars)
    warnings = [f"{part.path}: {warning}" for part in parts for warning in part.warnings]
    first_of: dict[str, Part] = {}
    for part in parts:
        if (first := first_of.setdefault(part.piece, part)) is not part:
            warnings.append(f"{part.path}: the piece {part.piece} is ordered by {first.path} too; both are made")
        if bars and all(bar.section != section_of(part.profile) for bar in bars):
            cause = f"no stock bar has the section of piece {part.piece}, which is {_written(section_of(part.profile))}"
            raise InputError(cause, part.path)
    if bars and _listed(bars) != _listed(nested):
        warnings.append(f"the stock is not what the emulated CNC expects, which is {_listed(nested)[:200]}")
    return WorkOrder(job, bars or nested, tuple(warnings))


def _written(section: Section) -> str:
    sizes = (section.height, section.width, section.flange, section.web, section.radius)
    return section.code + "x".join(f"{size * MM:g}" for size in sizes)


def _listed(bars: Sequence[Bar]) -> str:
    return " ".join(f"{_written(bar.section)}:{bar.length * MM:g}" for bar in bars)


def _stock_entry(text: str) -> tuple[Section | None, float]:
    found = _STOCK.fullmatch(text.strip())
    if not found or float(found[3]) < 1:
        form = "a length in mm, or CODE HEIGHTxWIDTHxFLANGExWEB[xRADIUS]:LENGTH as in I300x150x10.7x7.1x15:6000"
        raise InputError(f"the stock {text[:60]!r} must be {form}")
    if not found[1]:
        return None, float(found[3])
    try:
        return Section(found[1].upper(), *(float(size) / MM for size in found[2].lower().split("x"))), float(found[3])
    except ValueError as error:
        raise InputError(f"the stock {text!r}: {error}") from None
