"""A case in plantsim, with its default settings, and a controller that exchanges signals over TCP in each cycle."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import yaml

import plantsim
from cnc_bridge import Client
from cnc_bridge.server import ServerThread
from rivals import cases
from rivals.cases import Box, Case, Vector

Entries = list[dict[str, Any]]


def _shapes(*boxes: Box) -> Entries:
    return [{"box": list(box.size), "position": list(box.centre)} for box in boxes]


def _nodes(case: Case) -> Entries:
    nodes: Entries = [
        {"name": f"part_{index}", "free": True, "position": list(start), "shapes": _shapes(*case.walls)}
        for index, start in enumerate(case.starts)
    ]
    nodes += [
        {
            "name": f"roller_{index}",
            "position": list(centre),
            "joint": {"type": "revolute", "axis": [0, 1, 0], "max_force": cases.DRIVE_TORQUE},
            "mass": cases.ROLLER_MASS,
            "shapes": [{"cylinder": [cases.ROLLER_RADIUS, cases.ROLLER_WIDTH], "rotation": [90, 0, 0]}],
        }
        for index, centre in enumerate(case.rollers)
    ]
    slide = {"type": "prismatic", "axis": [1, 0, 0], "max_force": cases.DRIVE_FORCE}
    if case.jaws:
        fixed, moving = case.jaws
        joint = {"type": "prismatic", "axis": [0, -1, 0], "limits": [0, cases.JAW_STROKE], "max_force": case.grip}
        jaw = {"name": "jaw", "joint": joint, "mass": cases.JAW_MASS, "shapes": _shapes(moving)}
        carriage = {"name": "carriage", "joint": slide, "mass": cases.CARRIAGE_MASS, "shapes": _shapes(fixed)}
        nodes.append(carriage | {"children": [jaw]})
    if case.strands:
        chain = {"name": "chain", "joint": slide | {"endless": True}, "mass": cases.CHAIN_MASS}
        nodes += [chain | {"shapes": _shapes(*case.strands)}, {"name": "stop", "shapes": _shapes(*case.stops)}]
    return nodes


def _devices(case: Case) -> Entries:
    drive = {"name": "drive", "speed": case.motion.speed, "acceleration": case.motion.acceleration}
    way = {"type": "roller_way", "rollers": "roller_*"}
    if case.jaws:
        return [
            way | {"name": "way", "driven": False, "bearing_torque": cases.BEARING_TORQUE},
            {"name": "grip", "type": "gripper", "joint": "jaw", "speed": cases.JAW_SPEED},
            {"name": "drive", "type": "axis", "joint": "carriage"},
        ]
    return [drive | ({"type": "chain_conveyor", "chains": "chain"} if case.strands else way)]


def scene_text(case: Case) -> str:
    scene = {
        "format": 1,
        "units": "m",
        "step": cases.STEP,
        "cycle": cases.CYCLE,
        "gravity": [0, 0, -cases.GRAVITY],
        "materials": {"steel": {"density": cases.DENSITY, "friction": cases.FRICTION}},
        "nodes": _nodes(case),
        "devices": _devices(case),
    }
    return yaml.safe_dump(scene, default_flow_style=None, sort_keys=False)


class Product:
    def __init__(self, case: Case, shortcuts: bool = True, engine: str = "pybullet") -> None:
        self._case = case
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "case.yaml")
            path.write_text(scene_text(case))
            scene = plantsim.load_scene(path, {"shortcuts": shortcuts, "physics_engine": engine})
        with ExitStack() as stack:
            self._plant = stack.enter_context(plantsim.Simulation(scene))
            server = stack.enter_context(ServerThread(self._plant, "127.0.0.1", 0))
            self._client = stack.enter_context(Client(*server.address))
            for _ in range(round(cases.SETTLING / cases.CYCLE)):
                self._client.cycle({"grip.close": True} if case.jaws else {})
            self._stack = stack.pop_all()

    def cycle(self, index: int) -> None:
        motion = self._case.motion
        if self._case.jaws:
            self._client.cycle({"drive.setpoint": motion.position((index + 1) * cases.CYCLE)})
        else:
            self._client.cycle({"drive.run": index < round(motion.braking / cases.CYCLE)})
        if self._plant.alarms:
            raise RuntimeError(self._plant.alarms[0].message)

    def places(self) -> list[Vector]:
        return [tuple(part.position) for part in self._plant.parts]

    def masses(self) -> list[float]:
        return [part.mass for part in self._plant.parts]

    def close(self) -> None:
        self._stack.close()
