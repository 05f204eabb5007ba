"""The keys at the top of a file, and of its devices and views."""

import math
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from plantsim.scene.fields import Count, Lower, Name, Number, Point, Settings, Triple
from plantsim.scene.model import EngineName
from plantsim.scene.schema.material import MaterialEntry
from plantsim.scene.schema.shapes import Units

MAX_STEPS_PER_CYCLE = 10_000


class ViewEntry(Settings):
    eye: Point
    target: Point

    @model_validator(mode="after")
    def _has_direction(self) -> Self:
        if math.dist(self.eye, self.target) < 1e-6:
            raise ValueError("'eye' and 'target' must be different points")
        return self


class DeviceEntry(Settings):
    name: Name
    type: Annotated[Name, Lower]


class SceneEntry(Settings):
    format: Count
    name: Name | None = None
    units: Units | None = None
    step: Annotated[Number, Field(ge=1e-6, le=0.1)] | None = None
    cycle: Annotated[Number, Field(ge=1e-6, le=10)] | None = None
    gravity: Triple | None = None
    seed: Count | None = None
    shortcuts: bool | None = None
    physics_engine: Annotated[EngineName, Lower] | None = None
    materials: dict[str, MaterialEntry] | None = None
    include: str | None = None
    # As in NodeEntry.
    with_: Any = Field(None, alias="with")
    description: Any = None
    parameters: Any = None
    nodes: Any = None
    loops: Any = None
    devices: Any = None
    changes: Any = None
    device_changes: Any = None
    loop_changes: Any = None
    must_not_touch: Any = None
    no_contact: Any = None
    aliases: Any = None
    stations: Any = None
    views: Any = None
    controller: Any = None
    gcode: Any = None
    robot: Any = None
