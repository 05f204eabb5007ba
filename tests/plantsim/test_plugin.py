import json
import re
import sys
from inspect import cleandoc
from math import radians
from pathlib import Path
from statistics import mean, stdev

import pytest

import plantsim
from cnc_bridge.local import LocalLink
from plantsim import InputError, plugin
from plantsim.cli import main
from plantsim.devices import catalogue
from plantsim.devices.plugins import loading

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = (DOCS / "plugins.md").read_text(encoding="utf-8")
FILES = {name: text for text, name in re.findall(r"```\w+\n(# (\w+\.\w+)\n.*?)```", PAGE, re.S)}
SLIDE = "{name: ram, mass: 10, joint: {type: prismatic, axis: [1, 0, 0], max_force: 1000}}"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Has the page's files. Whatever a test loads is forgotten after it."""
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for registry in (catalogue.PLUGIN_TYPES, catalogue.PLUGINS, loading._loaded):
        registry.clear()


@pytest.fixture
def cell(plant):
    def make(mode, old="", new=""):
        plantsim.load_plugin("acme.py")
        assert old in FILES["cell.yaml"]
        return plant(more=FILES["cell.yaml"].replace("format: 1", "").replace(old, new), mode=mode)

    return make


def load(body, base="Device", name="own.py"):
    """The class is in line 3, and the body starts in line 5."""
    lines = "".join(f"    {line}\n" for line in cleandoc("\n" + body).splitlines())
    head = f"from typing import Literal\nfrom plantsim import plugin\nclass Own(plugin.{base}):\n    type = 'own'\n"
    Path(name).write_text(head + lines, encoding="utf-8")
    return plantsim.load_plugin(name)


def test_the_pages_command_runs_and_needs_its_flag(capsys):
    command = re.search(r"```sh\nplantsim (.*)\n", PAGE)[1].split()
    assert main([word for word in command if word not in ("--plugin", "acme.py")]) == 2
    assert re.search(r"cell.yaml:\d+: no device type 'acme.turntable'.*--plugin", capsys.readouterr().err)
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["simulated_s"] == 2


def test_a_plugins_drives_and_signals_take_faults(cell, mode):
    bench = cell(mode)
    assert {"jammed", "slow"} <= set(bench.possible_faults()["turn"])
    sound = cell(mode)
    bench.inject(plantsim.Fault("slow", "turn", {"share": 0.5}))
    bench.inject(plantsim.Fault("stuck", "turn.angle"))
    for each in (bench, sound):
        each.run(0.2, {"turn.index": True})
    assert (bench["turn.angle"], sound["turn.angle"] > 1) == (0, True)
    assert bench.actual["turn.angle"] == pytest.approx(sound["turn.angle"] / 2, rel=0.05)


def test_check_and_compare_know_the_plugins_types():
    plantsim.load_plugin("acme.py")
    found = plantsim.check("cell.yaml")
    assert (found["signals"]["turn.angle"]["unit"], found["warnings"]) == ("deg", [])
    assert plantsim.compare("cell.yaml", duration=0.05).ok


def test_the_page_names_the_whole_interface():
    for name in plugin.__all__:
        assert f"`{name}`" in PAGE
        kind = getattr(plugin, name)
        for member in vars(kind) if isinstance(kind, type) else ():
            assert member.startswith("_") or re.search(rf"`{member}\b", PAGE), member


def test_the_turntable_indexes_at_its_speed(cell, mode):
    bench = cell(mode)
    angles = bench.trace("turn.angle", 0.6, {"turn.index": True})
    assert angles[20] - angles[10] == pytest.approx(18)  # 180°/s
    assert max(angles) == pytest.approx(60, abs=0.001)
    assert bench["turn.arrived"]
    assert not bench.alarms
    assert bench.rig.use.units(bench.time)[0].name == "turn"


def test_a_weak_turntable_raises_its_own_alarm(cell):
    bench = cell("physics", "max_force: 50", "max_force: 0.1")
    bench.run(1.5, {"turn.index": True})
    inertia = 7850 * 3.14159265 * 0.2**4 * 0.02 / 2
    assert bench["turn.angle"] == pytest.approx(57.29578 * 0.1 / inertia * 1.5**2 / 2, rel=0.001)  # step / time
    bench.run(0.6)
    assert [(alarm.kind, alarm.nodes) for alarm in bench.alarms] == [("jam", ("disc",))]


def test_an_emergency_stop_holds_a_drive_until_a_fresh_command(cell, mode):
    bench = cell(mode)
    bench.run(0.1, {"turn.index": True})
    bench.run(0.1, {"estop.press": True})
    stopped = bench["turn.angle"]
    assert stopped < 25
    bench.run(0.2, {"estop.press": False, "estop.reset": True})
    assert bench["estop.ok"]
    assert bench["turn.angle"] == pytest.approx(stopped, abs=0.001)
    bench.until("turn.arrived", {"turn.index": False})


def test_the_switch_is_sampled_at_each_step_and_latches(cell):
    bench = cell("physics")
    bench.until("near.near", {"x.speed": 200, "x.setpoint": 600})
    # The block's top edge is 12 mm below the face, so 16 mm before it, and 120 mm ahead of the ram's origin at -200.
    late = bench["near.rise_position"] - (300 - 16 - 120 + 200) - 200 * 0.002
    assert -0.05 < late < 0.25  # up to one step's travel, and the contact's overlap
    assert bench["near.rises"] == 1


def test_the_scale_has_seeded_noise_in_its_own_unit(cell, mode):
    bench = cell(mode, "resolution: 0.01", "resolution: 0.001")
    readings = bench.trace("scale.mass", 4)
    assert mean(readings) == pytest.approx(4, abs=0.001)  # four standard errors
    assert stdev(readings) == pytest.approx(0.005, rel=0.15)
    bench.reset()
    assert bench.trace("scale.mass", 4) == readings


def test_settings_and_signals_are_converted(plant):
    load("""
        type: str = "own"
        from_: plugin.Point
        way: plugin.Direction = (0, 0, 1)
        copy: Literal["a", "b"] = "a"
        watched: plugin.Joint | None = None
        def setup(self):
            self.speed = self.plant.add_input("speed", 0.0, "length/s")
            self.sum = self.plant.add_output("sum", 0.0, "m")
            self.count = self.plant.add_output("count", 0)
        def end_cycle(self):
            self.sum.set(self.from_[0] + self.way[1] + self.speed.value + self.watched.pose[0, 3])
            self.count.set(self.watched.pose[3, 3] + (self.copy == "b"))
    """)
    bench = plant(
        [SLIDE], ["{name: d, type: own, from: [1, 0, 0], way: [0, 5, 0], copy: b, watched: ram}"], "units: inch"
    )
    assert bench.inputs[0].unit == "inch/s"
    with LocalLink(bench) as link:  # numpy's numbers would not cross it
        values = link.cycle({"d.speed": 10}).values
    assert (values["d.sum"], values["d.count"], type(values["d.count"])) == (1.2794, 2, int)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("pitch: 60", "pich: 60", "did you mean 'pitch'"),
        ("pitch: 60", "pitch: wide", "pitch: must be a number"),
        ("joint: disc", "joint: ram", "driven by 'x' already"),
        ("type: revolute", "type: prismatic", "a turntable needs a revolute joint"),
        ("joint: disc, ", "", "the key 'joint' is missing"),
    ],
)
def test_a_bad_setting_names_the_scenes_line(cell, old, new, cause):
    with pytest.raises(InputError, match=cause) as raised:
        cell("kinematics", old, new)
    assert "acme.turntable" in Path(raised.value.path).read_text().splitlines()[raised.value.line - 1]


@pytest.mark.parametrize(
    ("body", "base", "line", "cause"),
    [
        ("def setup(:", "Device", 5, "SyntaxError"),
        ("import no_such_library", "Device", 5, "No module named 'no_such_library'"),
        ("import json\njson.loads('{')", "Device", 6, "JSONDecodeError"),
        ("raise SystemExit(0)", "Device", 5, "SystemExit"),
        ("type = 'axis'", "Device", 3, "the library has a type 'axis'"),
        ("type = 'My Gauge'", "Device", 3, "lower case"),
        ("pass", "Sensor", 3, "lacks the method sense"),
        ("sizes: list[float]", "Device", 3, "'sizes' is of a kind"),
        ("delay: float = 1\ndef sense(self): ...", "Sensor", 3, "cannot be called 'delay'"),
        ("node: plugin.Node = 'table'", "Device", 3, "can only be None"),
        ("del type", "Device", None, "has no device type"),
    ],
)
def test_a_bad_plugin_is_refused_with_its_line_and_can_be_mended(folder, body, base, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        load(body, base)
    assert (Path(raised.value.path), raised.value.line) == (folder / "own.py", line)
    assert load("pass") == ("own",)


@pytest.mark.parametrize(
    ("name", "cause"), [("none.py", "No such file"), ("no.such", "no module"), ("./", "directory")]
)
def test_a_missing_plugin_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        plantsim.load_plugin(name)


def test_a_file_loads_once_and_another_cannot_take_its_type(folder):
    assert load("pass") == plantsim.load_plugin(folder / "own.py")
    assert [str(folder / "own.py")] == catalogue.PLUGINS
    with pytest.raises(InputError, match=r"other.py:3: .*already, at .*own.py:3"):
        load("pass", name="other.py")


def test_a_module_loads_by_its_name(folder, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    try:
        assert plantsim.load_plugin("acme") == ("acme.turntable", "acme.capacitive_switch", "acme.scale")
    finally:
        sys.modules.pop("acme", None)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("self.missing", "AttributeError"),
        ("self.plant.add_output('a.b', 0)", "letters, digits"),
        ("self.plant.add_output('a', 0, 'length')", "starts as a float"),
        ("self.plant.add_output('a', 'text')", "starts as a bool"),
        ("[self.plant.add_input('a', 0) for _ in 'ab']", "already"),
    ],
)
def test_a_fault_in_setup_refuses_the_plant(plant, statement, cause):
    load(f"def setup(self):\n    {statement}")
    with pytest.raises(InputError, match=rf"own.py:6: device 'd': .*{cause}"):
        plant([], ["{name: d, type: own}"], mode="kinematics")


@pytest.mark.parametrize("hook", ["start_cycle", "before_step", "end_cycle"])
@pytest.mark.parametrize("fault", ["1 / 0", "self.joint.run(float('nan'))", "self.plant.add_output('late', 0)"])
def test_a_fault_in_a_cycle_is_one_alarm_and_brakes_the_drive(plant, mode, hook, fault):
    load(f"""
        joint: plugin.Drive
        def {hook}(self):
            self.joint.run(0.1)
            if self.plant.time > 0.1:
                {fault}
    """)
    bench = plant([SLIDE], ["{name: d, type: own, joint: ram}"], mode=mode)
    bench.run(0.3)
    assert bench.kinds == ["plugin"]
    assert "own.py:9: device 'd' has stopped" in bench.alarms[0].message
    assert bench.at("ram")[0] == pytest.approx(10.5, abs=1)  # the hooks differ by a cycle


@pytest.mark.parametrize("start", ["True", "3", "3.0"])
def test_nan_never_reaches_an_output(plant, start):
    load(f"""
        def setup(self):
            self.out = self.plant.add_output("out", {start})
        def end_cycle(self):
            self.out.set(float("nan"))
    """)
    bench = plant([], ["{name: d, type: own}"], mode="kinematics")
    assert [repr(value) for value in bench.trace("d.out", 0.02)] == [start, start]
    assert bench.kinds == ["unstable"]


def test_nan_never_reaches_a_gauge(plant):
    load("def measure(self):\n    return float('nan') if self.plant.time else 2", "Gauge")
    bench = plant([], ["{name: d, type: own, resolution: 0.5}"], mode="kinematics")
    assert bench.trace("d.value", 0.02) == [2, 2]
    assert bench.kinds == ["unstable"]


def test_a_sensor_that_returns_nothing_is_refused(plant):
    load("def sense(self):\n    pass", "Sensor")
    with pytest.raises(InputError, match=r"own.py:3: .*sense must return True or False"):
        plant([], ["{name: d, type: own}"], mode="kinematics")


RAISES = """
    joint: plugin.Drive
    def setup(self): self.up = self.plant.add_input('up', False)
    def start_cycle(self): self.joint.move_to(0.1 * self.up.value, 0.3)
"""
HEAD = "{name: head, position: [%s], shapes: [{box: [60, 60, 60]}], joint: {type: prismatic, axis: [0, 0, 1], %s}}"


def test_a_drive_carries_what_a_magnet_on_it_holds(plant, mode):
    load(RAISES)
    nodes = [
        "{name: table, position: [0, 0, -25], shapes: [{box: [500, 500, 50]}]}",
        "{name: plate, free: true, position: [0, 0, 10], shapes: [{box: [100, 100, 20]}]}",
        HEAD % ("0, 0, 50", "max_force: 50"),
    ]
    devices = ["{name: z, type: own, joint: head}", "{name: m, type: magnet, node: head, force: 500}"]
    bench = plant(nodes, devices, mode=mode)
    bench.until("m.holding", {"m.on": True})
    for up in (True, False):
        bench.run(0.8, {"z.up": up})
        assert bench.at("plate")[2] == pytest.approx(10 + 100 * up, abs=0.1)


def test_a_drive_holds_up_a_part_on_rollers(plant, mode):
    load(RAISES)
    nodes = [
        """{name: roller, repeat: {count: 8, step: [90, 0, 0]}, position: [-180, 0, -40], mass: 5,
            joint: {type: revolute, axis: [0, 1, 0]}, shapes: [{cylinder: [40, 300], rotation: [90, 0, 0]}]}""",
        "{name: box, free: true, position: [0, 0, 50], mass: 10, shapes: [{box: [300, 200, 100]}]}",
        HEAD % ("230, 0, 40", "max_force: 500"),
    ]
    devices = ["{name: z, type: own, joint: head}", "{name: way, type: roller_way, rollers: roller_*}"]
    bench = plant(nodes, devices, mode=mode)
    bench.run(0.6, {"way.run": True})
    assert bench.at("box")[0] == pytest.approx(50, abs=0.1)


@pytest.mark.parametrize("drive", ["motor", "joint"])
def test_a_loop_closes_round_the_joint_that_a_plugin_drives_whatever_its_settings_are_called(drive):
    watched = "joint" if drive == "motor" else "other"
    load(f"{drive}: plugin.Drive\n{watched}: plugin.Joint")
    rocker = re.search(r"```yaml\n(.*?)devices:", (DOCS / "mechanisms.md").read_text(encoding="utf-8"), re.S)[1]
    Path("rocker.yaml").write_text(f"{rocker}devices: [{{name: m, type: own, {drive}: rocker, {watched}: crank}}]")
    scene = plantsim.load_scene("rocker.yaml")
    assert scene.nodes["rocker"].joint.start == pytest.approx(radians(110))
    assert plantsim.Mechanism(scene).driven == ("rocker",)
