"""Small random plants, each of a kind in which something happens in the midst of a steady motion. In mm."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import cos, radians, sin
from random import Random
from typing import Any

Entry = dict[str, Any]
X, Y, Z = [1, 0, 0], [0, 1, 0], [0, 0, 1]
G = 9.81


@dataclass
class Plant:
    nodes: list[Entry]
    devices: list[Entry]
    cycles: int
    commands: dict[int, Entry] = field(default_factory=dict)  # by cycle
    more: Entry = field(default_factory=dict)  # the scene's other keys


def box(*spans: tuple[float, float]) -> Entry:
    return {"span": [list(span) for span in spans]}


def part(name: str, mass: float, *shapes: Entry) -> Entry:
    return {"name": name, "free": True, "mass": mass, "shapes": list(shapes)}


def slide(name: str, way: list[int], mass: float, *shapes: Entry, on: Entry | None = None, **joint: Any) -> Entry:
    node = {"name": name, "mass": mass, "joint": {"type": "prismatic", "axis": way, **joint}}
    return node | ({"shapes": list(shapes)} if shapes else {}) | ({"children": [on]} if on else {})


def axis(name: str, speed: float = 300, acceleration: float = 2000) -> Entry:
    limits = {"max_velocity": speed, "max_acceleration": acceleration}
    return {"name": name, "type": "axis", "joint": name, "mode": "profile", **limits}


def roller(name: str, x: float, radius: float = 50, shape: str = "cylinder", torque: float = 200) -> Entry:
    """Its top is at z = 0."""
    joint = {"type": "revolute", "axis": Y, "max_force": torque}
    shapes = [{shape: [radius, 400], "rotation": [90, 0, 0]}]
    return {"name": name, "position": [x, 0, -radius], "mass": 5, "joint": joint, "shapes": shapes}


def on_belt(rng: Random, nodes: list[Entry], devices: list[Entry], cycles: int, start: float = -1500) -> Plant:
    """The belt's top is at z = 0, and it sets off once all else has gone to sleep."""
    belt = slide("belt", X, 20, box((start, 1500), (-200, 200), (-50, 0)), endless=True)
    drive = {"name": "belt", "type": "belt_conveyor", "belt": "belt", "speed": rng.uniform(150, 400)}
    return Plant([belt, *nodes], [drive | {"acceleration": 2000}, *devices], cycles, {15: {"belt.run": True}})


def gripper(name: str, x: float, upright: bool = False) -> Entry:
    """On a slide along x, for a bar from y = -50 to 50 and z = 0 to 40."""
    long, wide, high = (x - 50, x + 50), (-50, 50), (2, 38)
    fixed = box(long, wide, (-30, 0)) if upright else box(long, (-80, -50), high)
    moving = box(long, wide, (41, 70)) if upright else box(long, (51, 80), high)
    jaw = slide(f"{name}_jaw", [0, 0, -1] if upright else [0, -1, 0], 5, moving, limits=[0, 30], max_force=9000)
    return slide(name, X, 100, fixed, on=jaw)


def grip(name: str, force: float) -> Entry:
    return {"name": f"{name}_jaw", "type": "gripper", "joint": f"{name}_jaw", "force": force}


def slope(rng: Random) -> Plant:
    """What is free to run on a slight slope: a slide without a drive, with or without a load, a ball or a bar."""
    tilt, table = radians(10 ** rng.uniform(-1.3, 0.5)), box((-500, 500), (-200, 200), (-20, 0))
    cart = slide("cart", X, 20, box((-100, 100), (-100, 100), (rng.choice([1, 1, 10]), 20)))
    load = part("load", 5, box((-50, 50), (-50, 50), (20, 60)))
    ball = part("ball", 5, {"sphere": 30, "position": [0, 0, 30]})
    bar = part("bar", 5, {"cylinder": [30, 200], "position": [0, 0, 30], "rotation": [90, 0, 0]})
    nodes = [{"name": "table", "shapes": [table]}, *rng.choice([[cart], [cart, load], [ball], [bar]])]
    return Plant(nodes, [], 80, more={"gravity": [G * sin(tilt), 0, -G * cos(tilt)]})


def obstacle(rng: Random) -> Plant:
    """A conveyed box meets a sleeping flap, a slide without a drive, or two links with a hinge between them."""
    x = rng.uniform(40, 120)
    hinge = {"type": "revolute", "axis": Y, "at": [x + 5, 0, 250]}
    flap = {"name": "flap", "mass": 0.5, "joint": hinge, "shapes": [box((x, x + 10), (-100, 100), (20, 250))]}
    buffer = slide("buffer", X, 1, box((x, x + 30), (-100, 100), (10, 50)))
    rails = {"name": "rails", "shapes": [box((0, 600), (y, y + 20), (1, 10)) for y in (-120, 100)]}
    link = {"name": "link", "mass": 0.2, "shapes": [box((x + 45, x + 80), (-120, 120), (10, 30))]}
    link["joint"] = {"type": "revolute", "axis": Y, "at": [x + 42, 0, 20]}
    chain = part("chain", 0.2, box((x, x + 40), (-120, 120), (10, 30))) | {"children": [link]}
    crate = part("crate", 5, box((-200, 0), (-60, 60), (0, 60)))
    return on_belt(rng, [crate, *rng.choice([[flap], [buffer], [rails, chain]])], [], 100)


def notch(rng: Random) -> Plant:
    """A pin presses on the side or the top of a conveyed pallet, until a notch comes by."""
    x, width = -rng.uniform(50, 110), rng.uniform(16, 30)
    wide, high = ((-100, 100), (40, 60)) if (from_above := rng.random() < 0.5) else ((80, 100), (10, 60))
    body = box((-400, 200), (-100, 100 if from_above else 80), (0, 40 if from_above else 60))
    pallet = part("pallet", 60, body, box((-400, x - width), wide, high), box((x, 200), wide, high))
    tip = box((-4, 4), (-10, 10), (61, 90)) if from_above else box((-4, 4), (101, 130), (20, 40))
    pin = slide("pin", [0, 0, -1] if from_above else [0, -1, 0], 0.5, tip, limits=[0, 15], max_force=20)
    plant = on_belt(rng, [pallet, pin], [{"name": "pin", "type": "pusher", "joint": "pin"}], 110)
    plant.commands[0] = {"pin.extend": True}
    return plant


def weak_support(rng: Random) -> Plant:
    """The weight of a gripped or conveyed bar shifts on to a lift that cannot bear it, or off one that presses up."""
    mass, slick = rng.uniform(30, 80), {"material": "slick"}
    if rng.random() < 0.5:
        bar = part("bar", mass, box((-700, 700), (-50, 50), (0, 40)))
        force = G * (10 + 0.51 * mass) / rng.uniform(0.8, 0.89)  # it bears half of the bar at first
        belt = slide("belt", X, 5, box((600, 620), (-100, 100), (-30, 0)), endless=True)
        speed = rng.uniform(350, 550)
        devices = [axis("x", speed, 2000), axis("belt", speed, 2000), axis("lift"), grip("x", 150)]
        commands: dict[int, Entry] = {0: {"x_jaw.close": True}, 30: {"x.setpoint": 580, "belt.setpoint": 580}}
        plant = Plant(
            [bar, slide("lift", Z, 5, on=belt, max_force=force), gripper("x", -640, True)], devices, 140, commands
        )
    else:
        bar = part("bar", mass, box((-500, 500), (-50, 50), (0, 40)))
        force = G * (20 + mass * rng.uniform(0.53, 0.58))  # it takes 0.62 to lift the bar at first
        stop = slide("stop", Z, 20, box((-305, -295), (-100, 100), (-30, 0)), limits=[-5, 20], max_force=force)
        plant = on_belt(rng, [bar, stop | slick], [{"name": "stop", "type": "stop", "joint": "stop"}], 120, start=-280)
        plant.commands[0] = {"stop.extend": True}
    plant.more = {"materials": {"slick": {"density": 1000, "friction": 0.001}}}
    return plant


def overhang(rng: Random) -> Plant:
    """A gripped bar leaves its last roller, and its jaws can just bear that, or just not."""
    mass, upright = rng.uniform(8, 25), rng.random() < 0.5
    bar = part("bar", mass, box((-50, 1150), (-50, 50), (0, 40)))
    force = mass * G * 550 / (50 if upright else 30) * rng.uniform(0.05, 0.7)
    rest = roller("idler", rng.uniform(600, 700) if (forwards := rng.random() < 0.5) else rng.uniform(950, 1080))
    devices = [axis("x", rng.uniform(150, 280)), grip("x", force)]
    commands: dict[int, Entry] = {0: {"x_jaw.close": True}, 30: {"x.setpoint": 400 if forwards else -400}}
    return Plant([bar, rest, gripper("x", 0, upright)], devices, 170, commands)


def swing(rng: Random) -> Plant:
    """A bar that is gripped at one end, or a box that stands loose, goes ever faster on two axes."""
    mass, upright = rng.uniform(5, 15), rng.random() < 0.5
    if held := rng.random() < 0.6:
        load, top = part("bar", mass, box((-50, 750), (-50, 50), (0, 40))), gripper("x", 0, upright)
        nodes = [load, slide("prop", Z, 5, box((600, 650), (-80, 80), (-30, 0)))]
        devices = [grip("x", mass * G * 350 / (50 if upright else 30) * rng.uniform(1.2, 2.5)), axis("prop")]
        commands: dict[int, Entry] = {0: {"x_jaw.close": True}, 20: {"prop.setpoint": -200}}
    else:
        half = rng.uniform(10, 60)
        nodes, devices, commands = [part("box", mass, box((-half, half), (-half, half), (0, 300)))], [], {}
        top = slide("x", X, 50, box((-300, 300), (-300, 300), (-20, 0)))
    nodes.append(slide("cross", rng.choice([Y, Z] if held else [Y, Y, Z]), 50, on=top))
    devices += [{"name": name, "type": "axis", "joint": name} for name in ("x", "cross")]
    jerk, share = rng.uniform(3000, 9000), rng.choice([0, rng.uniform(-1, 1)])
    for cycle in range(1, 70):
        way = jerk * (cycle / 100) ** 3 / 6
        commands[40 + cycle] = {"cross.setpoint": way, "x.setpoint": share * way}
    return Plant(nodes, devices, 110, commands)


def hand_over(rng: Random) -> Plant:
    """Two grippers carry a bar. Then one lets go, or they drift apart."""
    bar = part("bar", rng.uniform(10, 60), box((-600, 600), (-50, 50), (0, 40)))
    nodes = [bar, gripper("a", -rng.uniform(100, 500)), gripper("b", rng.uniform(20, 500))]
    nodes += [roller("idler", 0), {"name": "ghost", "contact": False, "shapes": [box((650, 700), (-99, 99), (0, 50))]}]
    devices = [axis("a"), axis("b"), grip("a", rng.uniform(1000, 4000)), grip("b", rng.uniform(1000, 4000))]
    commands: dict[int, Entry] = {0: {"a_jaw.close": True, "b_jaw.close": True}}
    commands[25] = {"a.setpoint": 200, "b.setpoint": 200}
    commands[rng.randrange(45, 70)] = rng.choice([{"a_jaw.close": False}, {"b.speed": 300 - 10 ** rng.uniform(-1, 2)}])
    return Plant(nodes, devices, 110, commands)


def approach(rng: Random) -> Plant:
    """Two slides run into each other, one with a load or without."""
    gap, force = rng.uniform(40, 200), rng.uniform(300, 3000)
    nodes = [slide("a", X, 30, box((-200, 0), (-100, 100), (-50, 0)), max_force=force)]
    nodes.append(slide("b", X, 30, box((gap, gap + 99), (-50, 50), (rng.choice([-40, 10]), 60)), max_force=2 * force))
    nodes += [part("load", 3, box((-100, -10), (-40, 40), (0, 40)))] * (rng.random() < 0.6)
    devices = [axis(name, rng.uniform(80, 500)) for name in "ab"]
    return Plant(nodes, devices, 70, {12: {"a.setpoint": 300}, rng.randrange(13, 30): {"b.setpoint": -300}})


def roller_way(rng: Random) -> Plant:
    """Rollers of two shapes and two radii on a slope, a gate that the bar may pass through, and a sink for its load."""
    shape, radii, tilt = rng.choice(["cylinder", "capsule"]), [50, rng.choice([50, 35])], radians(rng.uniform(-5, 5))
    nodes = [roller(f"roller_{n}", 300 * n - 600, radii[n > 3], shape, rng.choice([200, 200, 3])) for n in range(7)]
    nodes += [part("bar", 40, box((-650, 450), (-80, 80), (0, 40)))]
    nodes += [part("load", 10, box((200, 300), (-40, 40), (40, 80)))] * (rng.random() < 0.3)
    nodes.append({"name": "gate", "shapes": [box((x := rng.uniform(600, 800), x + 20), (-200, 200), (10, 30))]})
    way = {"name": "way", "type": "roller_way", "rollers": "roller_*", "speed": rng.uniform(200, 600)}
    sink = {"name": "bin", "type": "sink", "at": [450, 0, 60], "size": [200, 200, 60], "automatic": True}
    more: Entry = {"gravity": [G * sin(tilt), 0, -G * cos(tilt)]}
    more |= {"no_contact": [["bar", "gate"]]} if rng.random() < 0.5 else {}
    return Plant(nodes, [way | {"acceleration": 1000}, sink], 110, {10: {"way.run": True}}, more)


def machining(rng: Random) -> Plant:
    """While a box is conveyed, a bar is laid on the belt or on a table. A saw or a drill goes along, and through it."""
    flying, y = (True, 0) if rng.random() < 0.5 else (False, 500)
    section = {"code": "M", "height": 60, "width": 30, "flange": 4, "web": 4, "length": 600}
    saw = {"name": "tool", "type": "saw", "node": "feed", "length": 300, "run_up": 0.05}
    drill = {"name": "tool", "type": "spindle", "node": "feed", "diameter": 12, "run_up": 0.05}
    feed = slide("feed", Z, 20) | {"position": [rng.uniform(100, 250), y, 35]}
    nodes = [part("box", 5, box((-900, -700), (-60, 60), (0, 60))), slide("x", X, 20, on=feed)]
    nodes.append({"name": "table", "shapes": [box((-400, 90), (400, 600), (-20, 0))]})
    source = {"name": "crane", "type": "source", "at": [-300, y - 30, 0.01], "stock": [section]}
    plant = on_belt(rng, nodes, [source, rng.choice([saw, drill]), axis("feed", 150)], 130)
    plant.devices.append(axis("x", plant.devices[0]["speed"]))
    plant.commands[15] |= {"x.setpoint": 900 * flying, "tool.run": True}
    plant.commands |= {rng.randrange(30, 45): {"crane.request": True}, 70: {"feed.setpoint": -36}}
    return plant


def stack(rng: Random) -> Plant:
    """Three blocks stand on each other, on a table that goes ever faster."""
    half, jerk = rng.uniform(25, 45), rng.uniform(3000, 6000)
    nodes = [part(f"block_{n}", 2, box((-half, half), (-half, half), (80 * n, 80 * n + 80))) for n in range(3)]
    nodes.append(slide("x", X, 50, box((-300, 300), (-300, 300), (-20, 0))))
    commands = {15 + cycle: {"x.setpoint": jerk * (cycle / 100) ** 3 / 6} for cycle in range(75)}
    return Plant(nodes, [{"name": "x", "type": "axis", "joint": "x"}], 90, commands)


KINDS: dict[str, Callable[[Random], Plant]] = {
    kind.__name__: kind
    for kind in (
        slope,
        obstacle,
        notch,
        weak_support,
        overhang,
        swing,
        hand_over,
        approach,
        roller_way,
        machining,
        stack,
    )
}
