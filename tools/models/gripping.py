"""The gripper's carriage and its track. The track's middle is y = 0, and the rollers' tops are z = 0."""

from models.components import foot, hazard_strip, servo
from models.kit import BLACK, BRIGHT, DARK, LIGHT, PAINT, STEEL, Model, about, box, rod, slab


def track() -> Model:
    """1,000 mm along +x: two rails and a rack, on a beam whose top is at z = 60."""
    teeth = [(x + dx, y) for x in range(0, 1000, 50) for dx, y in ((0, 10), (25, -12))]
    model = Model().add(BRIGHT, *(box((0, 1000), about(18, y), (60, 92)) for y in (-115, 115)))
    return model.add(DARK, slab("z", (60, 90), [*teeth, (1000, 10), (1000, 45), (0, 45)]))


def track_post() -> Model:
    """From the floor at z = 0 to the beam at 620."""
    outline = [(-90, 20), (90, 20), (90, 480), (150, 620), (-150, 620), (-90, 480)]
    return Model().add(PAINT, slab("x", about(70), outline)).mount(foot(about(150), about(170)))


def gripper_truck() -> Model:
    """900 mm along +x."""
    model = Model().add(PAINT, box((0, 900), (-220, 300), (125, 360), 20))
    model.add(DARK, *(box(about(80, x), about(42, y), (72, 125)) for x in (120, 780) for y in (-115, 115)))
    model.add(STEEL, rod("z", (62, 125), 42, (300, -48)), rod("z", (360, 470), 85, (300, -48)))
    model.mount(servo(170, 330), (300, -48, 470))
    model.add(LIGHT, box((500, 860), (-190, 220), (360, 700), 12))
    model.add(BLACK, *(rod("x", ends, 35, (0, 180), 12) for ends in ((-40, 0), (900, 940))))
    return model


def gripper_stripes() -> Model:
    """For the carriage's free end: 840 mm along +x, facing +y."""
    return Model().mount(hazard_strip(840, 140), pointing="y")


def gripper_wrist() -> Model:
    """Joins the arm, whose middle is y = 0, to the head. x is the gripper's."""
    model = Model().add(PAINT, slab("y", about(115), [(150, 150), (620, 132), (620, 308), (330, 308), (150, 200)]))
    model.add(DARK, box((140, 260), about(190), (140, 162)))
    return model.add(STEEL, *(rod("y", about(122), 13, (x, z), 6) for x in (400, 560) for z in (180, 260)))


def gripper_jaw() -> Model:
    """Its face is y = 0, and it lies towards +y."""
    body = slab("z", (1, 120), [(-100, 12), (60, 12), (60, 50), (-60, 50), (-100, 30)])
    teeth = [(x + dx, y) for x in range(-100, 60, 20) for dx, y in ((0, 0), (10, 5))]
    model = Model().add(DARK, body)
    return model.add(BRIGHT, slab("z", (1, 120), [*teeth, (60, 0), (60, 12), (-100, 12)]))


def small_servo() -> Model:
    return servo(100, 240)


MODELS = (track, track_post, gripper_truck, gripper_stripes, gripper_wrist, gripper_jaw, small_servo)
