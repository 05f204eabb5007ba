"""What stands round a machine. Each stands on the floor at z = 0, unless it says otherwise."""

from models.components import emergency_stop, hazard_strip, motor
from models.kit import (
    BLACK,
    BLUE,
    DARK,
    GREEN,
    LIGHT,
    RED,
    SCREEN,
    STEEL,
    YELLOW,
    Model,
    about,
    box,
    rod,
    slab,
)


def fence_post() -> Model:
    return Model().add(YELLOW, box(about(30), about(30), (10, 1500)), box(about(70), about(70), (0, 10)))


def fence_frame() -> Model:
    """Between posts at x = 0 and 1,500. The scene adds the pane."""
    frame = box((30, 1470), about(12), (120, 1470)) - box((55, 1445), about(20), (260, 1435))
    return Model().add(DARK, frame, box((55, 1445), about(12), about(15, 850)))


def fence_door() -> Model:
    """Between posts at x = 0 and 1,000, with its handle and its interlock towards +y."""
    model = Model().add(YELLOW, box((45, 955), about(18), (150, 1470)) - box((90, 910), about(20), (195, 1425)))
    model.add(YELLOW, box((90, 910), about(18), (880, 925)))
    model.add(BLACK, *(rod("z", about(45, z), 16, (38, 26), 8) for z in (350, 1270)))
    model.add(BLACK, box((905, 945), (18, 80), (800, 1010)) - box((900, 950), (0, 56), (825, 985)))
    return model.add(RED, box((972, 1028), (30, 80), (1020, 1200), 6)).add(
        STEEL, box((915, 972), (18, 50), (1090, 1130))
    )


def control_cabinet() -> Model:
    """Three bays along +x, with their doors at y = 0 towards +y."""
    model = (
        Model().add(DARK, box((10, 2390), (-490, -20), (0, 100))).add(LIGHT, box((0, 2400), (-500, -15), (100, 2000)))
    )
    for x in (0, 800, 1600):
        model.add(LIGHT, box((x + 12, x + 788), (-20, 8), (115, 1800), 5))
        model.add(BLACK, box((x + 720, x + 750), (8, 24), (960, 1140)))
        model.add(STEEL, *(box((x + 260, x + 540), (8, 16), about(12, z)) for z in range(280, 480, 40)))
    model.add(BLUE, box((0, 2400), (-15, 8), (1820, 2000)))
    model.add(YELLOW, slab("y", (8, 11), [(1110, 1400), (1290, 1400), (1200, 1556)]))
    return model.mount(emergency_stop(), (2000, 8, 1400), "y")


def operator_panel() -> Model:
    """It faces +y."""
    model = Model().add(DARK, box(about(260), about(200), (0, 30), 10))
    model.add(BLUE, box(about(70), (-110, 10), (30, 1000), 12))
    desk = [(-130, 950), (230, 950), (230, 1010), (20, 1050), (-30, 1480), (-130, 1480)]
    model.add(LIGHT, slab("x", about(310), desk))
    for color, half, low, high, proud in ((BLACK, 280, 1085, 1450, 5), (SCREEN, 255, 1110, 1425, 8)):
        face = [(20 - (z - 1050) * 50 / 430 + proud, z) for z in (low, high)]
        model.add(color, slab("x", about(half), [*face, (-60, high), (-60, low)]))
    model.add(DARK, slab("x", (-40, 280), [(60, 1000), (200, 1000), (200, 1026), (60, 1053)]))
    model.add(GREEN, rod("z", (1000, 1054), 17, (-100, 95), 12)).add(BLACK, rod("z", (1000, 1041), 17, (-100, 165), 12))
    return model.mount(emergency_stop(), (-220, 130, 1036)).add(YELLOW, rod("z", (1000, 1036), 38, (-220, 130)))


def hydraulic_unit() -> Model:
    model = (
        Model().add(DARK, box(about(480), about(330), (0, 60))).add(BLUE, box(about(440), about(290), (60, 600), 16))
    )
    model.add(STEEL, box((80, 380), about(110), (600, 740))).add(BLACK, rod("z", (600, 680), 40, (-360, 200), 12))
    model.add(BLACK, *(box(about(28, x), about(140), (740, 800)) for x in (130, 230, 330)))
    return model.mount(motor(125, 480), (-170, -20, 600))


def photo_eye() -> Model:
    """Its lens is at the origin, and looks along +y."""
    model = Model().add(YELLOW, box(about(14), (-52, -3), (-34, 18), 3)).add(BLACK, rod("y", (-3, 0), 10, sides=12))
    return model.add(STEEL, box(about(20), (-58, 0), (-40, -34)))


def reflector() -> Model:
    """Its face is at the origin, and looks along -y."""
    model = Model().add(LIGHT, rod("y", (0, 4), 22, sides=12)).add(BLACK, box(about(26), (4, 12), (-34, 26)))
    return model.add(STEEL, box(about(26), (0, 58), (-40, -34)))


def hazard_line() -> Model:
    """1,000 mm along +x."""
    return hazard_strip(1000, 125)


MODELS = (
    fence_post,
    fence_frame,
    fence_door,
    control_cabinet,
    operator_panel,
    hydraulic_unit,
    photo_eye,
    reflector,
    hazard_line,
)
