"""Bought-in parts. Each stands on z = 0 and reaches along +z."""

from models.kit import (
    BLACK,
    BRIGHT,
    DARK,
    MOTOR,
    RED,
    STEEL,
    YELLOW,
    Model,
    Pair,
    about,
    box,
    clipped,
    rod,
    slab,
    turned,
)


def servo(size: float, length: float) -> Model:
    half = about(size / 2)
    return (
        Model()
        .add(STEEL, slab("z", (0, 0.14 * length), clipped(half, half, size / 12)))
        .add(BLACK, slab("z", (0.14 * length, 0.82 * length), clipped(half, half, size / 5)))
        .add(STEEL, rod("z", (0.82 * length, length), 0.4 * size))
        .add(YELLOW, box(about(size / 7), (size / 2, 0.68 * size), (0.58 * length, 0.76 * length)))
    )


def motor(radius: float, length: float) -> Model:
    """An induction motor, with its terminal box towards +y."""
    cowl = [(0, 0.7 * length), (1.1 * radius, 0.7 * length), (1.1 * radius, 0.94 * length), (0.8 * radius, length)]
    return (
        Model()
        .add(MOTOR, rod("z", (0, 0.7 * length), radius, sides=8))
        .add(MOTOR, box(about(0.55 * radius), (0, 1.45 * radius), (0.2 * length, 0.55 * length)))
        .add(DARK, turned([*cowl, (0, length)], 16))
    )


def cylinder(radius: float, length: float, color: int = DARK) -> Model:
    """The barrel of a tie-rod cylinder. Its rod is the moving node's."""
    cap, tie = about(1.2 * radius), 0.92 * radius
    model = Model().add(color, rod("z", (radius, length - radius), radius))
    model.add(STEEL, box(cap, cap, (0, radius)), box(cap, cap, (length - radius, length)))
    ties = (rod("z", (radius, length - radius), radius / 8, (x, y), 4) for x in (-tie, tie) for y in (-tie, tie))
    return model.add(BRIGHT, *ties)


def foot(x: Pair, y: Pair, color: int = DARK) -> Model:
    """A sole plate with four anchor bolts."""
    bolts = (rod("z", (20, 42), 15, (u, v), 6) for u in (x[0] + 30, x[1] - 30) for v in (y[0] + 30, y[1] - 30))
    return Model().add(color, box(x, y, (0, 20))).add(STEEL, *bolts)


def emergency_stop() -> Model:
    mushroom = turned([(0, 4), (12, 4), (12, 20), (24, 22), (22, 34), (0, 38)], 16)
    return Model().add(YELLOW, rod("z", (0, 4), 38)).add(RED, mushroom)


def hazard_strip(length: float, width: float) -> Model:
    """Slanted stripes along +x, on a strip from y = 0."""
    strip = box((0, length), (0, width), (0, 3))
    model = Model()
    for index in range(int(length / width) + 2):
        x = (index - 1) * width
        stripe = slab("z", (0, 3), [(x, 0), (x + width, 0), (x + 2 * width, width), (x + width, width)])
        model.add(BLACK if index % 2 else YELLOW, stripe ^ strip)
    return model
