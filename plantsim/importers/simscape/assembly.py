"""The tree of instances, and the mates between them, in the world."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from cnc_bridge.errors import unknown_name
from plantsim.geometry.transform import IDENTITY, Transform, apply
from plantsim.importers.simscape.conditions import unit
from plantsim.importers.simscape.mates import GEOMETRIES, MATES, Feature, Mate, UnusableError, of_joint, of_mate
from plantsim.importers.simscape.values import FileUnits, color_of, is_set
from plantsim.importers.xml import Element

MAX_INSTANCES = 20_000
MAX_MATES = 60_000  # a flexible sub-assembly's count each time that it occurs

_PLAIN_NAME = re.compile(r"(?:Distance|Angle)[\d_]*")  # as English SolidWorks and Creo call a fixed one


@dataclass(frozen=True, eq=False)
class Instance:
    name: str  # unique, with the sub-assemblies above it
    entity: Element  # its part or assembly
    to_world: Transform
    line: int
    color: str | None = None  # that overrules the part's
    rigid: bool = False  # it, or an assembly above it
    children: dict[str, int] = field(default_factory=dict)  # by uid

    @property
    def is_part(self) -> bool:
        return self.entity.tag == "Part"


class Assembly:
    """Instances go by their index. The first is the root assembly, which stands for the ground."""

    def __init__(self, root: Element, units: FileUnits) -> None:
        self._units = units
        self._entities = {each.require("uid"): each for each in root.all("Assemblies", "Assembly")}
        self._entities |= {each.require("uid"): each for each in root.all("Parts", "Part")}
        top = root.child("RootAssembly")
        self.instances = [Instance(top.get("name") or root.path.stem, top, IDENTITY, top.line)]
        self.welds: list[tuple[int, int]] = []
        self.mates: list[Mate] = []
        self._names = Counter([self.instances[0].name])
        self._add_children(0, top.child("InstanceTree"))
        if not any(each.is_part for each in self.instances):
            raise top.error("the assembly has no parts")
        self._add_mates()

    def unique(self, wanted: str) -> str:
        name = wanted
        while name in self._names:
            self._names[wanted] += 1
            name = f"{wanted}_{self._names[wanted]}"
        self._names[name] = 1
        return name

    def _add_children(self, above: int, element: Element) -> None:
        parent, children = self.instances[above], element.all("Instance")
        namesakes = Counter(child.get("name") for child in children)
        rigid_groups: dict[str, int] = {}
        for child in children:
            index, uid, name = len(self.instances), child.require("uid"), child.get("name")
            if index > MAX_INSTANCES:
                raise child.error(f"the assembly has more than {MAX_INSTANCES:,} instances")
            if parent.children.setdefault(uid, index) != index:
                raise child.error(f"{parent.name!r} has two instances with the uid {uid!r}")
            entity = self._entities.get(child.get("transientUid")) or self._entities.get(child.require("entityUid"))
            if entity is None:
                raise child.error(unknown_name("part or assembly with the uid", child.get("entityUid"), self._entities))
            # Creo names every instance after its part. The uid tells them apart, and outlasts a change of the model.
            name = name if name and namesakes[name] == 1 else f"{name}_{uid}".lstrip("_")
            self.instances.append(
                Instance(
                    self.unique(f"{parent.name}_{name}" if above else name),
                    entity,
                    parent.to_world @ self._units.of_data(parent.entity).pose(child),
                    child.line,
                    parent.color or color_of(child),
                    parent.rigid or is_set(child, "rigid"),
                )
            )
            if parent.rigid or is_set(child, "grounded"):
                self.welds.append((above, index))
            if group := child.get("rigidGroup"):
                self.welds.append((rigid_groups.setdefault(group, index), index))
            self._add_children(index, child)

    def _add_mates(self) -> None:
        found: list[tuple[int, Element]] = []
        for owner, element in self._mate_elements():
            found.append((owner, element))
            if len(found) > MAX_MATES:
                raise element.error(f"the assembly has more than {MAX_MATES:,} mates")
        for owner, element in found:
            self._add_mate(owner, element)

    def _mate_elements(self) -> Iterator[tuple[int, Element]]:
        for index, instance in enumerate(self.instances):
            if not instance.rigid:
                for listing in (*instance.entity.all("Constraints"), *instance.entity.all("Joints")):
                    yield from ((index, element) for element in listing.children)

    def _add_mate(self, owner: int, element: Element) -> None:
        kind, name = element.tag.lower(), element.get("name") or element.tag
        frames = element.all("BaseFrame") + element.all("FollowerFrame")
        sides = frames or element.all("ConstraintGeometry")
        paths = [side.find("InstancePath") for side in sides] or [*element.all("InstancePath")]
        ends, forward = [owner], None
        try:
            ends = [self._follow(owner, path) for path in paths] or ends
            if len(paths) != 2:
                raise UnusableError(f"has {len(paths)} sides, where two are needed")
            if kind == "rigid":
                self.welds.append((ends[0], ends[1]))
                return
            if name.startswith(("LimitDistance", "LimitAngle")):  # as SolidWorks calls them; taken as fixed, they weld
                raise UnusableError("allows a range that is not in the file")
            if frames:
                base, follower = (self._frame(end, side) for end, side in zip(ends, sides, strict=True))
                conditions, forward = of_joint(kind, base, follower), base[:3, 2]
            elif kind in MATES and sides:
                conditions = of_mate(kind, self._feature(0, ends[0], sides[0]), self._feature(1, ends[1], sides[1]))
            else:
                raise UnusableError(f"is a <{element.tag}>, whose meaning is not known")
        except UnusableError as fault:
            other = next((end for end in ends if end != ends[0]), ends[0])
            self.mates.append(Mate(name, element.line, (ends[0], other), fault=str(fault)))
        else:
            doubtful = kind in ("distance", "angle") and not _PLAIN_NAME.fullmatch(name)
            self.mates.append(Mate(name, element.line, (ends[0], ends[1]), tuple(conditions), None, forward, doubtful))

    def _follow(self, index: int, path: Element | None) -> int:
        for uid in path.all("Uid") if path else ():
            if uid.text not in self.instances[index].children:
                raise UnusableError(f"names {uid.text[:80]!r}, which is not in {self.instances[index].name}")
            index = self.instances[index].children[uid.text]
        return index

    def _frame(self, index: int, element: Element) -> Transform:
        instance = self.instances[index]
        return instance.to_world @ self._units.of_data(instance.entity).pose(element)

    def _feature(self, side: int, index: int, element: Element) -> Feature:
        instance, kind = self.instances[index], element.require("geomType").lower()
        kind = "point" if kind == "sphere" else kind
        if kind not in GEOMETRIES:
            raise UnusableError(f"uses geometry of the type {element.get('geomType')[:80]!r}, which is not known")
        point = apply(instance.to_world, self._units.of_data(instance.entity).point(element.child("Position")))
        if kind == "point":
            return Feature(side, kind, point, np.zeros(3))
        axis = np.array(element.child("Axis").numbers(3))
        if not axis.any():
            raise UnusableError(f"has a {kind} whose axis has no length")
        return Feature(side, kind, point, instance.to_world[:3, :3] @ unit(axis / np.abs(axis).max()))
