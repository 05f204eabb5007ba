"""Roller ways and chain strands. Rollers are 1,200 x 120 mm here, and the parts scale them."""

from models.components import cylinder, foot, motor
from models.kit import BLACK, BRIGHT, DARK, MOTOR, PAINT, STEEL, Model, about, arc, box, clipped, rod, slab


def roller() -> Model:
    """About y. Two dark lines along it and across its ends show it turning."""
    tube = rod("y", about(600), 60, sides=24)
    lines = slab("y", about(601), [(0, 0), *arc(70, 0, 15, 1)]), slab("y", about(601), [(0, 0), *arc(70, 180, 195, 1)])
    model = Model().add(PAINT, tube - lines[0] - lines[1]).add(DARK, tube ^ lines[0], tube ^ lines[1])
    return model.add(BRIGHT, rod("y", (600, 684), 18, sides=8), rod("y", (-600, -684), 18, sides=8))


def roller_bearings() -> Model:
    """Pillow blocks about the roller's axis. They stay 22 mm under its top, since bars cross them."""
    outline = [(-78, -45), (78, -45), (78, -28), (44, -28), *arc(38, 0, 180, 6), (-44, -28), (-78, -28)]
    return Model().add(DARK, *(slab("y", about(24, y), outline) for y in (-640, 640)))


def roller_stand() -> Model:
    """From the floor at z = 0 to the bearings' soles at 695."""
    model = Model().add(PAINT, box(about(40), about(600), (270, 370)))
    for y in (-640, 640):
        leg = [(-50, 16), (50, 16), (50, 600), (90, 675), (90, 695), (-90, 695), (-90, 675), (-50, 600)]
        model.add(PAINT, slab("y", about(40, y), leg))
        model.add(DARK, box(about(120), about(70, y), (0, 16)))
        model.add(STEEL, *(rod("z", (16, 36), 14, (x, y), 6) for x in (-88, 88)))
    return model


def gear_motor() -> Model:
    """On a shaft along y, from y = 0 towards -y."""
    model = Model().add(MOTOR, slab("y", (0, -125), clipped((-80, 70), (-150, 36), 28)))
    return model.add(DARK, rod("y", (-125, -138), 30, sides=8)).mount(motor(58, 280), (-80, -66, -80), "-x", 180)


def chain() -> Model:
    """500 mm along +y, with its top at z = 0."""
    side = [(x, start + y) for start in range(0, 500, 125) for x, y in ((30, 0), (30, 75), (19, 75), (19, 125))]
    return Model().add(PAINT, slab("z", (-22, 0), [*side, *((-x, y) for x, y in reversed(side))]))


def chain_end() -> Model:
    """The chain round its sprocket, from y = 0 to the axle at y = -60."""
    model = Model().add(PAINT, slab("x", about(30), arc(60, -90, 90, 6, (-60, -60))))
    return model.add(STEEL, rod("x", about(44), 34, (-60, -60), 12))


def chain_drive() -> Model:
    """Beside a `chain_end`."""
    return Model().mount(motor(46, 190), (44, -60, -66), "x", 180)


def lift_cylinder() -> Model:
    """From the floor at z = 0 to 400."""
    return Model().add(BLACK, box(about(100), about(70), (0, 16))).mount(cylinder(45, 384), (0, 0, 16))


def strand_leg() -> Model:
    """From the floor at z = 0 to 680."""
    outline = [(-50, 20), (50, 20), (50, 540), (130, 680), (-130, 680), (-50, 540)]
    return Model().add(PAINT, slab("x", about(36), outline)).mount(foot(about(120), about(110)))


def stop_cylinder() -> Model:
    """Under a stop finger, 100 mm beside a strand whose top is z = 0."""
    model = Model().add(DARK, slab("x", (-62, -26), [(-26, -260), (26, -260), (130, -130), (130, -70), (-26, -130)]))
    return model.mount(cylinder(22, 190), (0, 0, -155), "-z")


MODELS = (
    strand_leg,
    stop_cylinder,
    roller,
    roller_bearings,
    roller_stand,
    gear_motor,
    chain,
    chain_end,
    chain_drive,
    lift_cylinder,
)
