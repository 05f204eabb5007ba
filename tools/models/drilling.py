"""The drill portal with its slides and its vise. The portal's origin is on the datum line, at the rollers' tops.

All that carries a spindle lies on its +x side. That leaves the other side open to view, and to the swivelled saw.
"""

from models.components import cylinder, foot, hazard_strip, servo
from models.kit import (
    BLACK,
    BRIGHT,
    DARK,
    LIGHT,
    PAINT,
    STEEL,
    Model,
    about,
    box,
    clipped,
    rod,
    slab,
    turned,
)

FLOOR = -800
COLUMNS = (-615, 1715)  # y of the side units' sleeves
BRACKETS = (-405, 1405)  # y of the rails under the top unit's bridge


def spindle() -> Model:
    """What a drill unit's housing weighs as. A change here changes the physics."""
    outline = [(0, 0), (22, 0), (28, 45), (45, 50), (52, 110), (70, 120), (70, 300), (58, 310), (58, 400), (0, 400)]
    return Model().add(PAINT, turned(outline, 32))


def spindle_nose() -> Model:
    """From the chuck's face along +z to the ram, at 200."""
    model = Model().add(BLACK, turned([(0, 0), (20, 0), (27, 12), (27, 45), (0, 45)]))
    model.add(BRIGHT, turned([(0, 45), (42, 45), (42, 62), (50, 66), (54, 120), (0, 120)]))
    return model.add(DARK, turned([(0, 120), (62, 120), (69, 128), (69, 200), (0, 200)]))


def ram() -> Model:
    """1,000 mm along +z."""
    model = Model().add(PAINT, slab("z", (0, 1000), clipped(about(62), about(62), 16)))
    return model.add(STEEL, box(about(69), about(14), (0, 1000)), box(about(14), about(69), (0, 1000)))


def spindle_motor() -> Model:
    return servo(160, 280)


def ram_sleeve() -> Model:
    """Guides the ram, from z = 0 to 370, and carries its feed motor."""
    model = Model().add(PAINT, slab("z", (14, 356), clipped(about(110), about(120), 26)))
    model.add(BLACK, *(slab("z", ends, clipped(about(92), about(96), 22)) for ends in ((0, 14), (356, 370))))
    model.add(DARK, box(about(60), (120, 240), (30, 110), 10))
    return model.mount(servo(100, 240), (0, 182, 110))


def slide_plate() -> Model:
    """Between a `ram_sleeve` and ways at x = 160."""
    model = Model().add(DARK, slab("x", (110, 138), clipped(about(190), (0, 370), 24)))
    return model.add(STEEL, *(box((138, 172), about(45, y), about(36, z)) for y in (-135, 135) for z in (70, 300)))


def drill_column() -> Model:
    """The saddle of a side unit, whose sleeve's middle is y = 0."""
    model = Model().add(PAINT, box((180, 340), about(175), (-270, 700), 14), box((-40, 340), about(185), (-310, -260)))
    model.add(BRIGHT, *(box((158, 180), about(16, y), (-220, 670)) for y in (-115, 115)))
    model.add(STEEL, rod("z", (-220, 660), 14, (160, 0), 8))
    model.add(STEEL, *(box(about(55, x), about(36, y), (-348, -310)) for x in (30, 270) for y in (-130, 130)))
    model.add(DARK, box((130, 300), about(65), (660, 740), 8))
    return model.mount(servo(120, 260), (215, 0, 740))


def drill_bridge() -> Model:
    """The saddle of the top unit."""
    model = Model().add(PAINT, box((180, 340), (-480, 1480), (1110, 1480), 14))
    model.add(BRIGHT, *(box((158, 180), (-240, 1240), about(16, z)) for z in (1180, 1410)))
    model.add(STEEL, rod("y", (-260, 1260), 14, (160, 1295), 8))
    model.add(STEEL, *(box((150, 370), about(45, y), (1066, 1110)) for y in BRACKETS))
    model.add(DARK, *(box((105, 180), about(25, y), about(60, 1295)) for y in (-285, 1285)))
    return model.mount(servo(120, 260), (118, 1310, 1295), "y", 180)


def drill_portal() -> Model:
    outline = [(-1000, FLOOR), (2100, FLOOR), (2100, 1350), (1750, 1700), (-650, 1700), (-1000, 1350)]
    window = slab("x", (500, 1000), clipped((-330, 1380), (-1000, 720), 120))
    model = Model().add(PAINT, slab("x", (600, 950), outline) - window)
    model.add(LIGHT, slab("x", (585, 965), [(-560, 1520), (1660, 1520), (1660, 1715), (-560, 1715)]))
    for x, pointing, spin in ((600, "-x", 90), (950, "x", 90)):
        model.mount(hazard_strip(1470, 90), (x, -210, 735), pointing, spin)
    for legs in ((-1080, -300), (1350, 2180)):
        model.mount(foot((520, 1030), legs), (0, 0, FLOOR))
    for y in (-860, 1960):
        model.add(LIGHT, box((588, 962), about(100, y), (500, 1250), 6))
    model.add(LIGHT, *(box((940, 962), about(290, y), (920, 1420), 6) for y in (-60, 550, 1160)))
    for y in BRACKETS:
        model.add(PAINT, slab("y", about(70, y), [(-190, 1050), (600, 1050), (600, 740), (-190, 950)]))
        model.add(BRIGHT, box((-170, 590), about(16, y), (1050, 1078)))
    model.mount(servo(100, 240), (-190, BRACKETS[0], 1000), "-x", -90)
    for y in COLUMNS:
        model.mount(_bed(), (0, y, 0))
    return model


def _bed() -> Model:
    model = Model().add(PAINT, box((-380, 600), about(190), (FLOOR + 20, -365), 16))
    model.add(BRIGHT, *(box((-360, 590), about(16, y), (-365, -335)) for y in (-130, 130)))
    model.add(STEEL, rod("x", (-360, 590), 14, (0, -338), 8)).add(DARK, box((-400, -360), about(65), (-480, -315)))
    return model.mount(servo(110, 240), (-400, 0, -420), "-x", -90).mount(foot((-440, 510), about(250)), (0, 0, FLOOR))


def vise_bed() -> Model:
    """With both jaws' cylinders. The long one lies aside, clear of the far drill's column."""
    model = Model().add(PAINT, box(about(78), (-410, 1380), (-220, -30), 8))
    model.add(PAINT, *(box(about(60), about(60, y), (FLOOR, -220)) for y in (80, 920)))
    model.add(BRIGHT, *(box(about(14, x), (-220, 1370), (-30, -6)) for x in (-48, 48)))
    model.add(PAINT, box(about(66), (-410, -225), (-30, 60))).mount(cylinder(54, 185), (0, -225, 125), "-y")
    model.mount(cylinder(48, 1360), (250, 1345, 225), "y")
    model.add(DARK, *(box((190, 340), about(30, y), about(70, 225)) for y in (1460, 2040)))
    model.add(PAINT, box(about(40, 250), about(40, 2660), (FLOOR, 170)))
    return model.mount(foot(about(110, 250), about(110, 2660)), (0, 0, FLOOR))


def vise_jaw() -> Model:
    """Its face is y = 0, and it lies towards +y."""
    model = Model().add(PAINT, slab("x", about(80), [(14, 1), (80, 1), (80, 270), (50, 300), (14, 300)]))
    return model.add(BRIGHT, box(about(80), (0, 14), (1, 300))).add(DARK, box(about(72), (4, 80), (-22, 1)))


MODELS = (
    spindle,
    spindle_nose,
    ram,
    spindle_motor,
    ram_sleeve,
    slide_plate,
    drill_column,
    drill_bridge,
    drill_portal,
    vise_bed,
    vise_jaw,
)
