"""The units of the sorting conveyor. The belt runs along +x, 400 mm wide, with its top at z = 0."""

from models.components import cylinder, emergency_stop
from models.kit import BLACK, BRIGHT, DARK, GREEN, LIGHT, PAINT, RED, SCREEN, STEEL, Model, about, box, rod, slab

FLOOR = -850


def _leg(x: float, y: float, top: float) -> Model:
    """An aluminium profile on a levelling foot."""
    model = Model().add(BRIGHT, box(about(20, x), about(20, y), (FLOOR + 60, top)))
    model.add(STEEL, rod("z", (FLOOR + 14, FLOOR + 60), 8, (x, y), 8))
    return model.add(BLACK, rod("z", (FLOOR, FLOOR + 14), 36, (x, y)))


def belt_stand() -> Model:
    model = Model().add(BRIGHT, box(about(20), about(200), (-105, -65)), box(about(20), about(150), (-640, -600)))
    return model.mount(_leg(0, -170, -105)).mount(_leg(0, 170, -105))


def feeder_hood() -> Model:
    """Boxes appear under it, at x = 200."""
    shell = slab("y", about(235), [(-60, -100), (380, -100), (380, 330), (300, 410), (-60, 410)])
    model = Model().add(LIGHT, shell - box((-45, 400), about(209), (-110, 240)) - box((20, 330), about(300), (20, 220)))
    model.add(PAINT, box((20, 290), about(150), (410, 760), 8), box((0, 310), about(170), (760, 790), 6))
    return model.add(PAINT, box((380, 384), about(235), (260, 310)))


def gate_frame() -> Model:
    """The gate's face is x = 0. With the gate's cylinder, the height sensor and the metal sensor."""
    model = Model().add(BRIGHT, box((25, 65), about(290), (430, 470)), box((-130, 25), about(20), (470, 500)))
    model.add(BRIGHT, box((25, 65), about(20), (470, 500)))
    for side in (-1, 1):
        model.add(BRIGHT, box((25, 65), about(20, 270 * side), (-100, 430)))
        model.add(DARK, box((5, 85), (208 * side, 250 * side), (-100, -40)))
    model.add(DARK, box((-20, 65), about(130), (282, 294)), box((40, 65), about(130), (294, 430)))
    model.mount(cylinder(12, 140, BRIGHT), (10, 0, 294)).add(DARK, box((-125, -75), about(18), (404, 470), 3))
    model.add(BLACK, rod("z", (400, 404), 10, (-100, 0), 12))
    model.add(SCREEN, rod("y", (90, 100), 15, (-100, 50))).add(BRIGHT, rod("y", (100, 175), 15, (-100, 50)))
    bracket = [(150, 25), (202, 25), (202, -60), (214, -60), (214, 37), (158, 37), (158, 75), (150, 75)]
    return model.add(DARK, slab("x", about(24, -100), bracket))


def lane_cylinder() -> Model:
    """A guided cylinder along -y at z = 45, on a bracket."""
    model = Model().mount(cylinder(22, 420, BRIGHT), (0, -290, 45), "-y")
    model.add(STEEL, box(about(105), (-290, -215), (15, 75), 5))
    model.add(DARK, box(about(105), (-300, -208), (3, 15)), box(about(30), (-710, -300), (3, 18)))
    model.add(DARK, slab("x", about(6), [(-208, 3), (-208, -100), (-260, -100), (-640, 3)]))
    return model.add(SCREEN, *(rod("z", (71, 92), 7, (0, y), 8) for y in (-301, -699)))


def belt_encoder() -> Model:
    """Its wheel runs under the belt, at the origin."""
    model = Model().add(BLACK, rod("y", about(10), 32, (0, -32))).add(STEEL, rod("y", (10, 80), 24, (0, -32)))
    return model.add(DARK, box(about(15), (80, 200), (-45, -20)))


def open_bin() -> Model:
    """On its stand. Its floor's middle is the origin, 400 mm under the belt. Only its high walls stop a box."""
    floor, inside = box(about(360), about(350), (-10, 400)), box((-350, 340), (-340, 330), (10, 500))
    low = slab("x", (-400, 340), [(-400, 90), (100, 90), (330, 400), (330, 500), (-400, 500)])
    model = Model().add(PAINT, floor - inside - low)
    model.add(BRIGHT, box(about(340), about(330), (-50, -10)) - box(about(300), about(290), (-60, 0)))
    for x in (-320, 320):
        for y in (-310, 310):
            model.mount(_leg(x, y, -450), (0, 0, 400))
    return model


def sorter_cabinet() -> Model:
    """On its own legs. Its door is at y = 0, towards +y."""
    model = Model().add(LIGHT, box(about(250), (-220, -12), (-150, 450)), box(about(240), (-14, 0), (-140, 440), 4))
    model.mount(_leg(-200, -110, -150)).mount(_leg(200, -110, -150))
    model.add(BLACK, box(about(130), (0, 6), (220, 390)), box((200, 220), (0, 12), (40, 130)))
    model.add(SCREEN, box(about(115), (6, 8), (235, 375))).mount(emergency_stop(), (-130, 0, 110), "y")
    for x, color in ((110, GREEN), (40, RED), (-30, SCREEN)):
        model.add(STEEL, rod("y", (0, 6), 21, (x, 110))).add(color, rod("y", (6, 14), 15, (x, 110)))
    return model.add(DARK, rod("z", (450, 560), 10, (170, -110), 8), rod("z", (560, 585), 32, (170, -110)))


MODELS = (belt_stand, feeder_hood, gate_frame, lane_cylinder, belt_encoder, open_bin, sorter_cabinet)
