"""Reads the joints of a URDF file."""

from dataclasses import replace
from math import hypot, inf, pi
from typing import Literal

import numpy as np

from cnc_bridge.errors import unknown_name
from plantsim.geometry.transform import IDENTITY, Vector, vector
from plantsim.importers.model import Link, LinkJoint, Mimic
from plantsim.importers.urdf.document import MAX_LENGTH, Document, number
from plantsim.importers.urdf.tree import Branch
from plantsim.importers.writing.sizes import bare_joint
from plantsim.importers.xml import Element

_TYPES = ("fixed", "revolute", "continuous", "prismatic", "planar", "floating")
_TAGS = ("origin", "parent", "child", "axis", "limit", "mimic", "dynamics", "calibration", "safety_controller")
_LIMITS = ("lower", "upper", "effort", "velocity", "acceleration", "deceleration", "jerk")
_UNLIMITED = 1e9  # an effort or a velocity from which on the file means "any"
_MAX_RATIO = 1e6


class JointReader:
    def __init__(self, document: Document, tree: list[Branch]) -> None:
        self._document = document
        self._child_of = {branch.joint.get("name"): branch.name for branch in tree if branch.joint}
        self._taken = {*self._child_of, *(branch.name for branch in tree)}
        self._mimics: dict[str, Element] = {}  # by the link that follows
        self._locked: dict[str, float] = {}  # where the joints of these links stand for good

    def links(self, branch: Branch) -> list[Link]:
        """The link without its shapes and mass, after any that its joint needs to carry it."""
        document, element = self._document, branch.joint
        if element is None:
            return [Link(branch.name, None, document.to_world)]
        name, kind = element.get("name"), element.require("type").lower()
        if kind not in _TYPES:
            raise element.error(unknown_name("type of joint", kind, _TYPES))
        document.check_children(element, _TAGS, name)
        link = Link(branch.name, branch.parent, document.origin(element, name))
        if kind == "fixed":
            return [link]
        if kind == "floating":
            document.note(name, f"a floating joint: {branch.name!r} is free, and falls unless it is borne", element)
            return [replace(link, free=True)]
        if kind == "planar":
            return self._planar(link, element)
        joint = self._joint(element, "prismatic" if kind == "prismatic" else "revolute", kind == "continuous")
        if mimic := document.single(element, "mimic", name):
            self._mimics[link.name] = mimic
        elif joint.limits and joint.limits[0] == joint.limits[1]:
            document.warn(name, "its two limits are equal, so it is fixed there", element)
            return [self._lock(link, joint, joint.limits[0])]
        return [replace(link, joint=joint)]

    def coupled(self, links: list[Link]) -> list[Link]:
        """With each mimic joint tied straight to the driven joint that moves it."""
        joints = {link.name: link.joint for link in links if link.joint}
        resolved: dict[str, Mimic] = {}
        coupled = []
        for link in links:
            if (joint := link.joint) and link.name in self._mimics:
                mimic = self._resolve(link.name, joints, resolved)
                if mimic.link in joints and mimic.ratio:
                    # ROS moves a mimic joint past its own limits, which files often give with the wrong sign.
                    link = replace(link, joint=replace(joint, mimic=mimic, driven=False, limits=None))
                else:
                    text = "the joint that it mimics cannot move it, so it is fixed"
                    self._document.warn(joint.name, text, self._mimics[link.name])
                    link = self._lock(link, joint, mimic.offset + mimic.ratio * self._locked.get(mimic.link, 0))
            coupled.append(link)
        return coupled

    def _resolve(self, link: str, joints: dict[str, LinkJoint], resolved: dict[str, Mimic]) -> Mimic:
        chain: dict[str, Mimic] = {}
        while link in self._mimics and link not in resolved:
            if link in chain:
                raise self._mimics[link].error(f"joint {joints[link].name!r} mimics itself, in the end")
            chain[link] = self._mimic(link, joints)
            link = chain[link].link
        last = resolved.get(link, Mimic(link, 1.0, 0.0))
        for name, step in reversed(chain.items()):
            last = resolved[name] = Mimic(last.link, step.ratio * last.ratio, step.ratio * last.offset + step.offset)
            if max(abs(last.ratio), abs(last.offset)) > _MAX_RATIO:
                raise self._mimics[name].error(f"joint {joints[name].name!r}: its multiplier or offset is absurd")
        return last

    def _mimic(self, link: str, joints: dict[str, LinkJoint]) -> Mimic:
        element, name = self._mimics[link], joints[link].name
        self._document.check_attributes(element, ("joint", "multiplier", "offset"), name)
        if (leader := self._child_of.get(element.require("joint"))) is None:
            raise element.error(f"joint {name!r} mimics {unknown_name('joint', element.get('joint'), self._child_of)}")
        own, other = (self._unit(joints[each].type) if each in joints else 1.0 for each in (link, leader))
        return Mimic(leader, number(element, "multiplier", 1.0) * own / other, number(element, "offset") * own)

    def _lock(self, link: Link, joint: LinkJoint, position: float) -> Link:
        self._locked[link.name] = position
        return replace(link, joint=None, to_parent=link.to_parent @ bare_joint(joint).motion(position))

    def _unit(self, kind: str) -> float:
        return self._document.metres if kind == "prismatic" else 1.0

    def _joint(self, element: Element, kind: Literal["prismatic", "revolute"], endless: bool) -> LinkJoint:
        document, name = self._document, element.get("name")
        if limit := document.single(element, "limit", name):
            document.check_attributes(limit, _LIMITS, name)
        effort, velocity = _bound(limit, "effort"), _bound(limit, "velocity")
        for key, value in (("effort", effort), ("velocity", velocity)):
            if value <= 0 and limit and limit.get(key) and not element.find("mimic"):
                document.warn(name, f"its {key} of {value:g} is a placeholder, and is not used", limit)
        return LinkJoint(
            name,
            kind,
            self._axis(element),
            None if endless or element.find("mimic") else self._limits(element, limit, kind),
            effort if 0 < effort < _UNLIMITED else None,
            velocity * self._unit(kind) if 0 < velocity < _UNLIMITED else None,
            damping=self._resistance(element, "damping"),
            friction=self._resistance(element, "friction"),
        )

    def _resistance(self, joint: Element, key: str) -> float:
        """In SI whatever the unit of the lengths, as `effort` is."""
        element = joint.find("dynamics")
        if 0 <= (value := number(element, key)) < _UNLIMITED:
            return value
        self._document.warn(joint.get("name"), f"its {key} of {value:g} cannot be, and is not used", element)
        return 0.0

    def _axis(self, joint: Element) -> Vector:
        element = self._document.single(joint, "axis", joint.get("name"))
        if element:
            self._document.check_attributes(element, ("xyz",), joint.get("name"))
        x, y, z = element.numbers(3, "xyz") if element and element.get("xyz") else (1.0, 0.0, 0.0)
        if not 1e-12 < (length := hypot(x, y, z)) < inf:
            raise (element or joint).error(f"joint {joint.get('name')!r} moves, so its axis needs a direction")
        return x / length, y / length, z / length

    def _limits(self, joint: Element, limit: Element | None, kind: str) -> tuple[float, float] | None:
        low, high = (_bound(limit, key) * self._unit(kind) for key in ("lower", "upper"))
        name, warn = joint.get("name"), self._document.warn
        if low == high == 0:  # as the SolidWorks exporter leaves them
            warn(name, "its limits are missing or both 0, so it has none", limit or joint)
        elif low > high:
            warn(name, "its lower limit is above its upper one, so it has none", limit)
        elif low > -MAX_LENGTH or high < MAX_LENGTH:
            if kind == "revolute" and 10 * pi < max(-low, high) <= 720 and low % 1 == high % 1 == 0:
                warn(name, f"its limits {low:g} and {high:g} look like degrees, but are read as radians", limit)
            return min(max(low, -MAX_LENGTH), MAX_LENGTH), min(max(high, -MAX_LENGTH), MAX_LENGTH)
        return None

    def _planar(self, link: Link, element: Element) -> list[Link]:
        """Two slides square to the axis, then a turn about it. For z they run along x and y."""
        name, normal = element.get("name"), np.array(self._axis(element))
        first = np.eye(3)[(np.abs(normal).argmax() + 1) % 3]
        first = first - (first @ normal) * normal
        first /= np.linalg.norm(first)
        x, y, turning = (self._unused(f"{name}_{suffix}") for suffix in ("x", "y", "turn"))
        self._document.note(name, f"a planar joint becomes the axes {x}, {y} and {turning}, without limits", element)
        return [
            Link(x, link.parent, link.to_parent, LinkJoint(x, "prismatic", vector(first))),
            Link(y, x, IDENTITY, LinkJoint(y, "prismatic", vector(np.cross(normal, first)))),
            Link(link.name, y, IDENTITY, LinkJoint(turning, "revolute", vector(normal))),
        ]

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def _bound(limit: Element | None, key: str) -> float:
    text = limit.get(key).lower() if limit else ""
    return float(text) if text in ("inf", "+inf", "-inf") else number(limit, key)
