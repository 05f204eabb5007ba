import json
import shutil
import struct
import time
from threading import Event

import pytest
from pytest import approx

import plantsim
from cnc_bridge.client import Client
from cnc_bridge.server import ServerThread
from plantsim import InputError, Simulation, load_scene
from plantsim.capture.recipe import read_recipe, recipe
from plantsim.geometry import solid
from plantsim.geometry.mesh_file import stl_bytes
from plantsim.geometry.section import Bar, Section
from plantsim.recording import recorder
from plantsim.recording.recorder import Recorder
from plantsim.rerunning import rerun
from plantsim.snapshots.codec import DecodeError

CELL = """
format: 1
parameters: {eye: 20, grip: 0.3, drill: 10}
materials: {steel: {density: 7850, friction: $grip}}
nodes:
  - {name: table, shapes: [{box: [3000, 3000, 100], position: [0, 0, -50]}]}
  - {name: block, free: true, shapes: [{mesh: ../meshes/block.stl}]}
  - {name: unit, include: parts/ram}
  - {name: head, position: [60, 50, 0], mass: 5, joint: {type: prismatic, axis: [0, 0, 1], start: 45}}
  - {name: post, position: [0, -500, 0]}
devices:
  - {name: z, type: axis, joint: head, mode: profile, max_acceleration: 20000}
  - {name: drill, type: spindle, node: head, diameter: $drill, run_up: 0}
  - {name: eye, type: light_barrier, from: [$(100 + eye), -100, 10], to: [$(100 + eye), 200, 10]}
  - {name: gauge, type: distance_sensor, node: post, at: [50, 0, 10], direction: [0, 1, 0], noise: 0.1}
  - {name: crane, type: source, at: [0, 600, 0], tolerance: 1}
  - {name: feed, type: feeder, at: [0, 900, 0], parts: [{name: tin, shapes: [{mesh: tin.stl}]}]}
"""
RAM = """
format: 1
nodes:
  - name: ram
    position: [-11, 50, 25]
    mass: 5
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 40], max_force: 2000}
    shapes: [{box: [20, 100, 30]}]
devices:
  - {name: x, type: axis, joint: ram, mode: profile, max_acceleration: 2000}
"""


def write_cell(folder):
    files = {"scene/cell.yaml": CELL.encode(), "scene/parts/ram.yaml": RAM.encode("utf-16")}
    for name, size in (("meshes/block.stl", (100, 100, 40)), ("scene/tin.stl", (30, 30, 30))):
        files[name] = stl_bytes(*solid.to_mesh(solid.Solid.cube(size)))
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / "scene/cell.yaml"


def operate(simulation):
    """It drills from 0 to 0.2 s, is reset, pushes the block from 0.2 s on, and is halted at 0.4 s."""
    script = {
        0: {"drill.run": True, "z.setpoint": 30, "crane.request": True, "feed.request": True},
        9: {"z.setpoint": 45},
        20: {"unit_x.setpoint": 50},
    }
    for cycle in range(50):
        if cycle == 20:
            simulation.reset()
        if cycle == 40:
            simulation.halt()
        simulation.advance(script.get(cycle))


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """The scene's files are changed after they were loaded, and are gone by the time of the rerun."""
    folder, path = tmp_path_factory.mktemp("cell"), tmp_path_factory.mktemp("out") / "recording.mcap"
    scene = load_scene(write_cell(folder), {"eye": 10, "seed": 7})
    scene.set_world_pose("post", plantsim.pose((0, -0.4, 0)))
    scene.gravity = (0, 0, -9.8)
    (folder / "scene/cell.yaml").write_text("format: 1")
    with Simulation(scene, _stock=[Bar(Section("L", 0.05, 0.05, 0.005, 0.005), 0.3)]) as simulation:
        shutil.rmtree(folder)
        recording = Recorder(simulation, path)
        operate(simulation)
        recording.close({})
        assert [alarm.kind for alarm in simulation.alarms] == ["limit"]
    return path


def test_a_recording_alone_repeats_its_run_with_reset_and_halt(recorded):
    told = []
    outcome = rerun(recorded.parent, progress=lambda share, _: told.append(share))
    assert outcome.lines() == ["Identical in all 50 cycles (0.5 s): signals, poses, geometry and alarms."]
    assert (outcome.ok, outcome.verdict, outcome.time, outcome.warnings) == (True, "identical", 0.3, ())
    assert told == approx([cycle / 50 for cycle in range(51)])


def test_a_moved_sensor_differs_first_in_its_own_signals(recorded):
    outcome = rerun(recorded, overrides={"eye": 30})
    first = outcome.differences[0]
    assert (outcome.ok, first.name, first.recorded, first.new) == (False, "eye.blocked", True, False)
    assert {each.name for each in outcome.differences} == {"eye.blocked", "eye.rises", "eye.rise_time"}
    assert outcome.time == approx((2 * 11 / 2000) ** 0.5, abs=0.01)  # when the ram has covered 11 mm
    assert outcome.lines()[:3] == [
        "Different. The first difference is at 0.31 s (cycle 31, 0.11 s after the last reset):",
        "  signal eye.blocked: recorded true, now false",
        "In the same cycle:",
    ]
    assert json.loads(json.dumps(outcome.as_json()))["differences"][0]["name"] == "eye.blocked"


@pytest.mark.parametrize(
    ("changes", "kinds"),
    [
        ({"overrides": {"seed": 8}}, {"geometry"}),
        ({"overrides": {"drill.length": 120}}, {"geometry"}),
        ({"overrides": {"gravity": [0, 0, -9.81]}}, {"signal", "pose"}),
        ({"overrides": {"feed.at": [0, 0, 0]}, "tolerance": 1e9}, {"signal", "part"}),
        ({"overrides": {"unit_x.following_error": 1e-9}, "tolerance": 1e9}, {"alarm"}),
    ],
)
def test_each_kind_of_difference_is_found(recorded, changes, kinds):
    outcome = rerun(recorded, **changes)
    assert outcome.verdict == "different"
    assert kinds <= {each.kind for each in outcome.differences}


def test_a_tolerance_passes_what_is_within_it_and_names_the_largest(recorded):
    outcome = rerun(recorded, overrides={"gauge.noise": 0.2}, tolerance=1)
    assert (outcome.ok, outcome.verdict, outcome.largest.name) == (True, "within_tolerance", "gauge.distance")
    assert outcome.lines()[0].startswith("Within the tolerance of 1 in all 50 cycles")
    tighter = rerun(recorded, overrides={"gauge.noise": 0.2}, tolerance=0.99 * outcome.largest.size)
    assert [(each.name, each.size) for each in tighter.differences] == [
        ("gauge.distance", approx(outcome.largest.size))
    ]


def test_another_mode_or_scene_file_takes_the_same_inputs(recorded, tmp_path):
    other = rerun(recorded, mode="kinematics")
    assert (other.mode, other.cycles) == ("kinematics", 1)
    assert "z.force" in [each.name for each in other.differences]
    scene = write_cell(tmp_path)
    scene.write_text(CELL + "  - {name: lamp, type: lamp}\n")
    grown = rerun(recorded, scene=scene)
    assert grown.verdict == "identical" and "3 signals are not in the recording" in grown.warnings[0]
    scene.write_text(CELL.replace("name: eye,", "name: beam,"))
    assert rerun(recorded, scene=scene).lines()[:2] == [
        "Different. The first difference is at the start:",
        "  signal eye.blocked: recorded false, now none",
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"overrides": {"cycle": 0.02}}, "its inputs are for a cycle of 0.01 s, not of 0.02 s"),
        ({"overrides": {"eyes": 1}}, "override eyes: no parameter 'eyes'; did you mean 'eye'"),
        ({"tolerance": float("nan")}, "the tolerance must be a finite number"),
        ({"scene": "missing.yaml"}, "missing.yaml: no such file"),
    ],
)
def test_what_cannot_be_rerun_is_refused(recorded, changes, cause):
    with pytest.raises(InputError, match=cause):
        rerun(recorded, **changes)


def test_an_interrupted_rerun_is_not_called_identical(recorded):
    stop = Event()
    outcome = rerun(recorded, stop=stop, progress=lambda share, _: share > 0.09 and stop.set())
    assert (outcome.ok, outcome.verdict, outcome.cycles) == (False, "incomplete", 5)
    assert "interrupted" in outcome.lines()[0]


@pytest.fixture
def ram(tmp_path):
    (path := tmp_path / "ram.yaml").write_text(RAM)
    return path


def test_a_cut_off_recording_reruns_as_far_as_it_goes(ram, tmp_path):
    with Simulation(load_scene(ram), "kinematics") as simulation:
        recording = Recorder(simulation, path := tmp_path / "cut.mcap")
        for cycle in range(300):
            simulation.advance({"x.setpoint": cycle / 10})
        recording.close({})
    data = path.read_bytes()
    ends, at = [], 8
    while at < len(data) - 8:  # over the records of MCAP, of which a chunk has the code 6
        code, length = struct.unpack_from("<BQ", data, at)
        at += 9 + length
        ends += [at] * (code == 6)
    path.write_bytes(data[: ends[-2] - 5])
    outcome = rerun(path)
    assert outcome.ok and outcome.cut_off and 0 < outcome.elapsed < 3
    assert outcome.lines()[0].startswith("Identical as far as the recording goes: it is cut off after")


def test_a_plant_that_went_unstable_does_so_again(tmp_path):
    plates = "{name: plate, repeat: {count: 2, step: [0, 0, 160]}, shapes: [{box: [2000, 2000, 100]}]}"
    block = "{name: block, free: true, position: [0, 0, 80], shapes: [{box: [100, 100, 100]}]}"
    (scene := tmp_path / "wedged.yaml").write_text(f"format: 1\nnodes: [{plates}, {block}]")
    with Simulation(load_scene(scene)) as simulation:
        recording = Recorder(simulation, tmp_path / "wedged.mcap")
        for _ in range(200):
            simulation.advance()
        recording.close({})
    assert simulation.unstable
    assert rerun(tmp_path / "wedged.mcap").verdict == "identical"
    assert rerun(tmp_path / "wedged.mcap", mode="kinematics", tolerance=1e3).differences[0].name == "unstable"


def test_a_gap_is_never_called_identical(ram, tmp_path, monkeypatch):
    with Simulation(load_scene(ram), "kinematics") as simulation:
        recording = Recorder(simulation, tmp_path / "gap.mcap")
        recording.realtime = True
        for cycle in range(15):
            monkeypatch.setattr(recorder, "BACKLOG", -2 if 5 <= cycle < 10 else 2**25)  # as if the disk had stalled
            simulation.advance()
        recording.close({})
    outcome = rerun(tmp_path / "gap.mcap")
    assert (outcome.ok, outcome.verdict, outcome.cycles) == (False, "incomplete", 5)
    assert "has a gap there" in outcome.lines()[0]


@pytest.mark.parametrize("clock", ["lockstep", "realtime"])
def test_a_served_run_repeats(ram, tmp_path, clock):
    gone = Event()
    with Simulation(load_scene(ram, {"x.mode": "interpolated"})) as simulation:
        recording = Recorder(simulation, tmp_path / "served.mcap")
        with ServerThread(simulation, "127.0.0.1", 0, on_disconnect=gone.set) as server:
            for _ in range(2):  # the second controller finds the axis halted
                with Client(*server.address, clock=clock, timeout=60) as client:
                    client.reset()
                    while (now := client.cycle({"x.setpoint": 50 * simulation.time}).time) < 0.15:
                        time.sleep(0.004)
                assert gone.wait(60)
                gone.clear()
        recording.close({})
        assert simulation.values["x.position"] > 20 * now
    outcome = rerun(tmp_path / "served.mcap")
    assert (outcome.verdict, outcome.elapsed) == ("identical", simulation.elapsed)


def test_a_recorded_scene_reads_no_file_that_it_names(tmp_path):
    with Simulation(load_scene(write_cell(tmp_path)), "kinematics") as simulation:
        data = recipe(simulation)
    assert str(tmp_path) not in repr(data)
    for name in ("parts/ram", "../meshes/block.stl", "tin.stl"):
        main, outside = data["files"][0], tmp_path / "scene" / name
        files = [main | {"data": main["data"].replace(name.encode(), bytes(outside))}, *data["files"][1:]]
        with pytest.raises(InputError, match="the recording does not hold the file"):
            Simulation(read_recipe(data | {"files": files}).scene(), "kinematics")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"version": 4}, "has version 4"),
        ({"files": []}, "files is empty"),
        ({"links": [{"use": "mesh", "owner": "a", "name": "b", "file": "c"}]}, "'c', which is not known"),
        ({"overrides": '{"a": ' + "[" * 200 + "]" * 200 + "}"}, "nested at most"),
        ({"stock": [{"type": "box", "size": [1, 1, 1]}]}, "must be a length of a section"),
        ({"changed": {"step": 0}}, "step must be a number"),
    ],
)
def test_a_damaged_recipe_is_refused(ram, damage, cause):
    with Simulation(load_scene(ram), "kinematics") as simulation, pytest.raises(DecodeError, match=cause):
        read_recipe(recipe(simulation) | damage)


def record(scene, path, *cycles):
    with Simulation(scene, "kinematics") as simulation:
        recording = Recorder(simulation, path)
        for inputs in cycles:
            simulation.advance(inputs)
        recording.close({})
    return path


@pytest.mark.parametrize("seed", [-3, 2**100])
def test_any_seed_that_a_program_sets_is_recorded(tmp_path, seed):
    scene = load_scene(write_cell(tmp_path))
    scene.seed = seed
    path = record(scene, tmp_path / "seeded.mcap", None, None)
    assert (rerun(path).verdict, rerun(path, overrides={"seed": 0}).verdict) == ("identical", "different")


def test_an_input_that_the_changed_plant_refuses_is_a_difference(ram, tmp_path):
    ram.write_text(RAM.split("devices:")[0] + "devices: [{name: air, type: pneumatic_cylinder, joint: ram, bore: 32}]")
    path = record(load_scene(ram), tmp_path / "air.mcap", None, None, {"air.pressure": 1.5e6}, None)
    ram.write_text(ram.read_text().replace("max_force: 2000", "max_force: 1000"))
    outcome = rerun(path, scene=ram)
    assert (outcome.verdict, outcome.cycles, outcome.differences[0].kind) == ("different", 2, "input")
    assert "of the next cycle: recorded taken, now refused: 'air.pressure' must be at most" in outcome.lines()[1]
