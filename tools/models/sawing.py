"""The mitre saw, and the hold-down and pusher beside it. The origin is the saw's pivot, at the rollers' tops.

At a mitre of 65 degrees there is little room: the column stands back from the pusher's blade, the bow is thin where it
passes the hold-down, and its far end stops short of the drills.
"""

from models.components import cylinder, foot, motor, servo
from models.kit import (
    BLACK,
    BLUE,
    BRIGHT,
    DARK,
    LIGHT,
    MOTOR,
    PAINT,
    STEEL,
    YELLOW,
    Model,
    Pair,
    about,
    arc,
    box,
    clipped,
    rod,
    slab,
)
from plantsim.geometry.solid import Solid

FLOOR = -800
WORN = 0xB5BDC5  # the bay's skids


def _sector(radii: Pair, half_angle: float, z: Pair) -> Solid:
    """About -y."""
    start, end, steps = 270 - half_angle, 270 + half_angle, max(1, round(half_angle / 2.5))
    return slab("z", z, [*arc(radii[1], start, end, steps), *arc(radii[0], end, start, steps)])


def saw_base() -> Model:
    model = Model().add(DARK, slab("z", (FLOOR, -730), [*arc(1340, 180, 360, 36), (1340, 60), (-1340, 60)]))
    model.add(BRIGHT, *(_sector(about(20, radius), 80, (-730, -700)) for radius in (780, 1120)))
    model.add(LIGHT, _sector((1215, 1325), 72.5, (-730, -724)))
    for angle in range(-70, 71, 5):
        tick = box(about(5), (-1225, -1315 if angle % 15 == 0 else -1265), (-724, -720))
        model.add(BLACK, tick.rotate((0, 0, angle)))
    return model


def saw_shoe() -> Model:
    """Runs on the base's curved rails, and carries the column from z = -560."""
    model = Model().add(PAINT, _sector((720, 1195), 12.5, (-690, -600)), box(about(175), (-1130, -790), (-600, -560)))
    model.add(STEEL, *(_sector(about(40, radius), 10, (-715, -690)) for radius in (780, 1120)))
    model.add(YELLOW, slab("z", (-712, -685), [(-35, -1180), (35, -1180), (0, -1260)]))
    model.add(DARK, box(about(70), (-1250, -1130), (-600, -520), 8))
    return model.mount(servo(110, 250), (0, -1190, -520), spin=180)


def saw_column() -> Model:
    """1,000 mm along +z, with the bow's ways and screw."""
    model = Model().add(PAINT, slab("z", (0, 1000), clipped(about(150), (-1100, -820), 24)))
    model.add(BRIGHT, *(box(about(18, x), (-820, -795), (0, 1000)) for x in (-95, 95)))
    return model.add(STEEL, rod("z", (0, 1000), 18, (0, -790), 8))


def saw_column_head() -> Model:
    model = Model().add(DARK, box(about(160), (-1110, -740), (0, 70), 10))
    return model.mount(servo(150, 300), (0, -850, 70))


def _wheel_housing(y: float) -> Model:
    model = Model().add(PAINT, slab("x", about(70), clipped(about(340, y), about(340, 890), 170)))
    model.add(BLUE, rod("x", about(77), 290, (y, 890), 40)).add(STEEL, rod("x", about(83), 75, (y, 890), 20))
    return model.add(DARK, *(rod("x", about(82), 14, at, 6) for at in arc(250, 30, 330, 5, (y, 890))))


def saw_drive_end() -> Model:
    """The bow's end at the column. z = 0 is the cutting edge."""
    model = _wheel_housing(-390)
    model.add(PAINT, slab("x", about(46), [(-130, 130), (-290, 130), (-560, 560), (-130, 700)]))
    model.add(YELLOW, box(about(19), (-150, -60), (70, 700))).add(DARK, box(about(24), (-122, -52), (10, 110), 6))
    model.add(DARK, box(about(140), (-775, -700), (580, 1180), 10))
    model.add(STEEL, *(box(about(38, x), (-812, -775), about(60, z)) for x in (-95, 95) for z in (660, 1100)))
    model.add(MOTOR, slab("x", (-270, -80), clipped(about(130, -390), (770, 1050), 50)))
    return model.mount(motor(95, 400), (-190, -390, 1050), spin=90)


def saw_idle_end() -> Model:
    """The bow's far end. The cutting edge ends at the origin."""
    model = _wheel_housing(-90)
    model.add(PAINT, slab("x", about(55), [(90, 60), (190, 60), (250, 200), (250, 740), (90, 740)]))
    model.add(YELLOW, box(about(19), (20, 110), (70, 560))).add(DARK, box(about(24), (0, 130), (10, 110), 6))
    return model.mount(cylinder(36, 280), (0, -425, 1025), "-y")


def hold_down_frame() -> Model:
    """It reaches in from beyond the end of the pusher's blade."""
    outline = [(525, 830), (525, 960), (1300, 1010), (1400, 910), (1400, 600), (1280, 600), (1280, 700), (1200, 780)]
    model = Model().add(PAINT, slab("y", (-115, -25), outline), box((1280, 1400), (-320, -190), (FLOOR, 860), 10))
    model.add(PAINT, box((1280, 1400), (-320, -100), (620, 860), 10))
    return model.mount(cylinder(38, 610), (480, -62, 760))


def hold_down_jaw() -> Model:
    """In the jaw's own frame. Its arm is high enough to pass over the gripper."""
    model = Model().add(BRIGHT, box(about(50), about(50), (0, 16))).add(PAINT, box(about(50), about(50), (16, 80), 6))
    model.add(PAINT, box((4, 50), (-28, 6), (80, 225)))
    model.add(PAINT, slab("z", (175, 225), [(4, -28), (200, -100), (250, -100), (250, -44), (50, 6), (4, 6)]))
    return model.add(BRIGHT, rod("z", (225, 800), 18, (220, -72)))


def pusher_frame() -> Model:
    """The cylinder lies along -y at x = 0 and z = 31, between two guide bushes."""
    model = Model().mount(cylinder(42, 1370), (0, -230, 31), "-y")
    for y in (-310, -1520):
        model.add(PAINT, box(about(410), about(70, y), (-120, -20), 8))
        for x in (-340, 340):
            model.add(PAINT, box(about(45, x), about(45, y), (FLOOR, -120)))
            model.mount(foot(about(100, x), about(100, y)), (0, 0, FLOOR))
    model.add(PAINT, *(box(about(35, x), (-1480, -350), (-115, -35)) for x in (-340, 340)))
    return model.add(DARK, *(box(about(48, x), (-380, -235), (-20, 78), 10) for x in (-340, 340)))


def short_bay() -> Model:
    """The table beside the saw, about the middle of its top."""
    model = Model().add(PAINT, box(about(1900), about(700), (-18, -4)))
    model.add(WORN, *(box(about(30, x), about(700), (-4, 0)) for x in range(-1870, 1871, 170)))
    model.add(BLUE, *(box(about(1880), about(40, y), (-130, -18)) for y in (-380, 640)))
    for x in (-1780, -400, 400, 1500):
        model.add(BLUE, box(about(40, x), (-380, 640), (-130, -18)), box(about(30, x), (-380, 640), (-600, -540)))
        for y in (-380, 640):
            model.add(BLUE, box(about(40, x), about(40, y), (FLOOR + 16, -130)))
            model.add(DARK, box(about(90, x), about(90, y), (FLOOR, FLOOR + 16)))
    return model


MODELS = (
    short_bay,
    saw_base,
    saw_shoe,
    saw_column,
    saw_column_head,
    saw_drive_end,
    saw_idle_end,
    hold_down_frame,
    hold_down_jaw,
    pusher_frame,
)
