"""The keys of a material."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from plantsim.scene.fields import Lower, NotNegative, Number, Positive, Settings, Share

Weight = Annotated[Positive, Field(ge=1e-9)]  # a mass or a density; with less, moments of inertia round to 0


class MaterialEntry(Settings):
    density: Weight = 7850.0
    friction: Annotated[NotNegative, Field(le=10)] = 0.3
    restitution: Share = 0.0
    static_friction: Annotated[NotNegative, Field(le=10)] | None = None
    stiffness: Annotated[Number, Field(ge=1)] | None = None
    damping: NotNegative = 0.0
    metal: Annotated[Literal["ferrous", "non-ferrous", "none"], Lower] = "ferrous"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.static_friction is not None and self.static_friction < self.friction:
            raise ValueError(f"'static_friction' cannot be below 'friction', which is {self.friction:g}")
        if self.damping and self.stiffness is None:
            raise ValueError("'damping' needs a 'stiffness'")
        if self.restitution and self.stiffness is not None:
            raise ValueError("a material with a 'stiffness' rebounds as its 'damping' says, and has no 'restitution'")
        return self
