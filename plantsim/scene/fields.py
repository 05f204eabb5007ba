"""The kinds of value that a scene has, converted to SI as they are checked, and errors that name their line."""

import math
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from cnc_bridge.errors import InputError, unknown_name
from plantsim.scene.document import Map, Place, Seq
from plantsim.scene.model import Node, Scope

MAX_NUMBER = 1e12
MAX_LENGTH = 1e5  # m
MAX_NAME = 200

Model = TypeVar("Model", bound=BaseModel)


def as_number(value: Any) -> float:
    if isinstance(value, str) and (comma := re.fullmatch(r"([-+]?\d+),(\d+)", value.strip())):
        if len(comma[2]) == 3 and 0 < abs(float(comma[1])) < 1000:
            raise ValueError(f"{value!r} may have a decimal comma or a thousands comma; write it without a comma")
        value = f"{comma[1]}.{comma[2]}"
    try:
        if isinstance(value, bool):
            raise TypeError
        number = float(value)
    except OverflowError:
        number = math.inf
    except (TypeError, ValueError):
        raise ValueError(f"must be a number, not {_describe(value)}") from None
    if not math.isfinite(number):
        raise ValueError(f"must be a finite number, not {'NaN' if math.isnan(number) else number}")
    if abs(number) > MAX_NUMBER:
        raise ValueError(f"{number:g} is beyond the limit of {MAX_NUMBER:g}")
    return number if abs(number) > 1e-100 else 0.0  # squared, less would round to 0 and then be divided by


def _describe(value: Any) -> str:
    if isinstance(value, dict | list):
        return "a map" if isinstance(value, dict) else "a list"
    return "empty" if value is None else repr(value)[:60]


def has_control(text: str) -> bool:
    return re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", text) is not None


def as_name(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        hint = "; put it in quotes" if isinstance(value, bool | float) else ""
        raise ValueError(f"must be a name, not {_describe(value)}{hint}")
    if len(str(value)) > MAX_NAME or has_control(str(value)):
        raise ValueError(f"a name has at most {MAX_NAME} characters, on one line and without control characters")
    return str(value).strip()


def scope_of(info: ValidationInfo) -> Scope:
    assert isinstance(info.context, Scope)
    return info.context


def _metres(value: float, info: ValidationInfo) -> float:
    metres = value * scope_of(info).metres
    if abs(metres) > MAX_LENGTH:
        raise ValueError(f"{metres:g} m is beyond the limit of {MAX_LENGTH:g} m")
    return metres


def _size(metres: float) -> float:
    if metres < 1e-6:
        raise ValueError("must be at least 0.001 mm")
    return metres


def list_of(count: int) -> Callable[[Any], Any]:
    def check(value: Any) -> Any:
        if not isinstance(value, list | tuple):
            raise ValueError(f"must be a list of {count} numbers, not {_describe(value)}")
        if len(value) != count:
            hint = "; decimals are written with a point" if len(value) > count else ""
            raise ValueError(f"must be a list of {count} numbers, but has {len(value)}{hint}")
        return value

    return check


def _unit_vector(value: tuple[float, float, float]) -> tuple[float, float, float]:
    length = math.hypot(*value)
    if length < 1e-12:
        raise ValueError("a direction cannot be [0, 0, 0]")
    return value[0] / length, value[1] / length, value[2] / length


def _ordered(value: tuple[float, float]) -> tuple[float, float]:
    if value[0] > value[1]:
        raise ValueError("the lower value comes first")
    return value


def _node(value: Any, info: ValidationInfo) -> Node:
    return scope_of(info).node(as_name(value))


def _jointed(node: Node) -> Node:
    if node.joint is None:
        raise ValueError(f"the node {node.name!r} has no prismatic or revolute joint")
    return node


def patterns(value: Any) -> list[str]:
    """One name or pattern, or a list of them."""
    return [as_name(item) for item in (value if isinstance(value, list) else [value])]


def _nodes(value: Any, info: ValidationInfo) -> tuple[Node, ...]:
    scope = scope_of(info)
    return tuple(dict.fromkeys(node for pattern in dict.fromkeys(patterns(value)) for node in scope.matching(pattern)))


Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Name = Annotated[str, PlainValidator(as_name)]
Number = Annotated[float, BeforeValidator(as_number)]
Positive = Annotated[Number, Field(gt=0)]
NotNegative = Annotated[Number, Field(ge=0)]
Share = Annotated[NotNegative, Field(le=1)]
Count = Annotated[int, BeforeValidator(as_number), Field(ge=0)]
Length = Annotated[Number, AfterValidator(_metres)]  # also per second and per second squared
Size = Annotated[Positive, AfterValidator(_metres), AfterValidator(_size)]
Angle = Annotated[Number, AfterValidator(lambda degrees: math.radians(degrees))]
Triple = Annotated[tuple[Number, Number, Number], BeforeValidator(list_of(3))]
Point = Annotated[tuple[Length, Length, Length], BeforeValidator(list_of(3))]
Sizes = Annotated[tuple[Size, Size, Size], BeforeValidator(list_of(3))]
Angles = Annotated[tuple[Angle, Angle, Angle], BeforeValidator(list_of(3))]
Direction = Annotated[Triple, AfterValidator(_unit_vector)]
Range = Annotated[tuple[Number, Number], BeforeValidator(list_of(2)), AfterValidator(_ordered)]
NodeName = Annotated[Node, PlainValidator(_node)]
JointName = Annotated[Node, PlainValidator(_node), AfterValidator(_jointed)]
NodeNames = Annotated[tuple[Node, ...], PlainValidator(_nodes)]


class _UnknownKeyError(ValueError):
    def __init__(self, key: str, known: list[str]) -> None:
        hint = "; if this is the end of a number, write it with a decimal point" if key.isdigit() else ""
        super().__init__(unknown_name("key", key, known).removesuffix("?" if hint else "") + hint)
        self.key = key


class Settings(BaseModel):
    """A map of a scene. Keys may be in any letter case, and one that nothing reads is refused."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        return known_keys(value, cls) if isinstance(value, Map) else value


def setting(about: str, default: Any = ..., *, unit: str = "", alias: str | None = None, shown: str = "") -> Any:
    """A device's setting, with what the reference says of it. Without a default it is required.

    The default is in SI, and is not checked. `shown` is the reference's text for one that a number would not explain.
    """
    return Field(default, alias=alias, description=about, json_schema_extra={"unit": unit, "shown": shown})


def known_keys(value: Map, model: type[BaseModel]) -> dict[str, Any]:
    known = [field.alias or name for name, field in model.model_fields.items()]
    value = lower_keys(value)
    for key in value:
        if key not in known:
            raise _UnknownKeyError(key, known)
    return value


def lower_keys(value: Map) -> Map:
    lowered = Map(value.place)
    for key, item in value.items():
        if key.lower() in lowered:
            raise value.places[key].error(f"the key {key.lower()!r} is given twice")
        lowered.put(key.lower(), item, value.places[key])
    return lowered


def as_map(value: Any, place: Place, what: str) -> Map:
    """An absent or empty value is an empty map."""
    if value is not None and not isinstance(value, Map):
        raise place.error(f"{what} must be a map of keys and values, not {_describe(value)}")
    return Map(place) if value is None else value


def entries(parent: Map, key: str) -> list[tuple[Any, Place]]:
    """The items of the list under a key, if there is one."""
    value = parent.get(key)
    if value is not None and not isinstance(value, Seq):
        raise parent.place_of(key).error(f"{key} must be a list, not {_describe(value)}")
    return list(zip(value, value.places, strict=True)) if value else []


def validate(model: type[Model], value: Map, scope: Scope, subject: str = "") -> Model:
    try:
        return model.model_validate(known_keys(value, model), context=scope)
    except _UnknownKeyError as error:
        raise _located(value, [], error.key, subject, str(error)) from None
    except ValidationError as errors:
        first = errors.errors(include_url=False)[0]
        path, problem = list(first["loc"]), first.get("ctx", {}).get("error")
        if problem is not None:
            cause = str(problem)
        elif first["type"] == "missing":
            cause = f"the key {path.pop()!r} is missing"
        elif first["type"] == "model_type":
            cause = f"must be a map of keys and values, not {_describe(first['input'])}"
        else:
            cause = f"{first['msg'].replace('Input should', 'must')}, not {_describe(first['input'])}"
        raise _located(value, path, getattr(problem, "key", None), subject, cause) from None


def _located(value: Any, path: list[str | int], key: str | None, subject: str, cause: str) -> InputError:
    place: Place = value.place
    for step in [*path, key]:
        if isinstance(value, Map) and isinstance(step, str):
            value = value if step in value else lower_keys(value)
            place, value = value.places.get(step, place), value.get(step)
        elif isinstance(value, Seq) and isinstance(step, int) and step < len(value):
            place, value = value.places[step], value[step]
    keys = ".".join(step for step in path if isinstance(step, str))
    return place.error(": ".join(filter(None, (subject, keys, cause))))
