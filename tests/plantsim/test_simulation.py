from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx

from cnc_bridge.arrays import News
from plantsim import Fault, InputError, Simulation, load_scene

FOLDER = Path(__file__).resolve().parents[2] / "scenes"
SCENES = sorted(
    path for path in FOLDER.rglob("*.yaml") if not {"scenarios", "jobs"} & {*path.relative_to(FOLDER).parts}
)
BLOCK = 0.2 * 0.2 * 0.1 * 7850  # kg


def push(bench, cycles=range(120)):
    states = []
    for index in cycles:
        bench.advance({"x.setpoint": 0.06 * index**2})
        states.append((dict(bench.values), bench.parts))
    return states


def test_the_ram_pushes_the_block_into_the_light(pusher):
    bench = pusher()
    bench.move("x", 840, 2)
    assert not bench["eye.blocked"]
    bench.move("x", 860, 0.5)
    assert bench["eye.blocked"]
    assert bench.at("block") == approx((510, 0, 50), abs=0.1)  # it slews a little while it slides
    assert bench.parts[0].mass == approx(BLOCK)
    assert bench.alarms == []


@pytest.mark.parametrize("acceleration", [0.2, 2])
@pytest.mark.parametrize("face", [0, 0.3], ids=["slick face", "steel face"])
def test_the_ram_feels_friction_and_inertia(pusher, acceleration, face):
    bench = pusher()
    ram = bench.scene.nodes["ram"]
    ram.material = replace(ram.material, friction=face)
    bench.reset()
    bench.move("x", 350, 0.5)
    for index in range(1, 60):
        bench.advance({"x.setpoint": 350 + 500 * acceleration * (index / 100) ** 2})
        if index > 10:
            # Friction at the ram's face may lift the block or press it down; rigid bodies leave open which.
            # 0.1% more is what the solver leaves unresolved.
            push, free = bench["x.force"] - 50 * acceleration, BLOCK * (0.3 * 9.81 + acceleration)
            assert 0.999 * free / (1 + 0.3 * face) < push < 1.001 * free / (1 - 0.3 * face)


def test_in_kinematics_the_ram_passes_through_the_block(pusher):
    bench = pusher("kinematics")
    bench.move("x", 1100)
    assert bench["eye.blocked"]
    assert list(bench.at("block")) == [0, 0, 50]


def test_two_runs_and_a_run_after_reset_are_identical(pusher, mode):
    first, second = pusher(mode), pusher(mode)
    start = dict(first.values)
    states = push(first)
    assert push(second) == states
    first.reset()
    assert (first.time, dict(first.values)) == (0, start)
    assert push(first) == states


def test_simulations_side_by_side_do_not_disturb_each_other(pusher, mode):
    alone = push(pusher(mode))
    other, bench, states = pusher(mode), pusher(mode), []
    for index in range(120):
        other.advance({"x.setpoint": 1500 - index})
        if index == 60:
            other.reset()
        states += push(bench, [index])
    assert states == alone


def test_a_closed_simulation_refuses_to_run(pusher, mode):
    closed = pusher(mode)
    closed.close()
    pusher(mode)  # this one gets the engine's connection number that has just come free
    with pytest.raises(RuntimeError, match="closed"):
        closed.advance()
    assert closed.parts[0].name == "block"
    closed.reset()
    closed.advance()


def test_looking_changes_nothing(pusher):
    watched = pusher()
    watched.observers.append(lambda: watched.world_pose("ram"))
    assert push(watched) == push(pusher())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"x.setpiont": 1}, "did you mean 'x.setpoint'"),
        ({"x.position": 1}, "is an output"),
        ({"x.speed": float("nan")}, "finite"),
        ({"x.speed": -1}, "at least 0"),
    ],
)
def test_a_refused_input_changes_nothing(pusher, changes, message):
    bench = pusher()
    with pytest.raises(InputError, match=message):
        bench.advance({"x.setpoint": 5} | changes)
    assert (bench.time, bench["x.setpoint"]) == (0, 0)


def test_an_alias_sets_its_signal(plant):
    nodes, devices = (
        ["{name: a, mass: 1, joint: {type: prismatic, axis: [1, 0, 0]}}"],
        ["{name: x, type: axis, joint: a}"],
    )
    bench = plant(nodes, devices, "aliases: {QW4: x.setpoint}", "kinematics")
    bench.advance({"QW4": 3})
    assert bench["x.position"] == 3
    with pytest.raises(InputError, match=r":2: alias 'QW4'.*did you mean 'x\.setpoint'"):
        plant(nodes, devices, "aliases: {QW4: x.setpont}")


def test_unknown_names_are_refused(pusher):
    with pytest.raises(InputError, match="did you mean 'physics'"):
        pusher("physic")
    with pytest.raises(InputError, match="did you mean 'block'"):
        pusher().world_pose("blok")


def exercise(simulation):
    """Switch on all that runs or closes, and move every axis a little."""
    start, states = dict(simulation.values), []
    changes = {name: True for name in start if name.endswith((".run", ".close"))}
    for index in range(30):
        changes |= {
            signal.name: start[signal.name] + 0.001 * index**2 for signal in simulation.inputs if signal.setpoint
        }
        events = simulation.advance(changes)
        states.append((dict(simulation.values), simulation.parts, list(events)))
    return states


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_every_bundled_scene_rests_runs_and_repeats_in_silence(path, mode, capfd):
    scene = load_scene(path)
    assert scene.warnings == []
    with Simulation(scene, mode) as simulation:
        states = exercise(simulation)
        assert (states[0] != states[-1]) == bool(scene.devices)  # some parts are only shapes
        simulation.reset()
        assert exercise(simulation) == states
        simulation.reset()
        feeders_off = {f"{device.name}.run": False for device in scene.devices if device.type == "feeder"}
        for _ in range(100):
            simulation.advance({name: off for name, off in feeders_off.items() if name in simulation.values})
        assert simulation.alarms == []
        assert simulation.rig.engine.idle
        noisy = [device.name for device in scene.devices if device.settings.get("noise")]  # they must draw anew
        assert len(simulation.rig.active) == len(noisy)
    assert capfd.readouterr() == ("", "")


def test_every_change_of_a_signal_is_in_the_log(plant, monkeypatch):
    """The digest and the in-process link look at no others."""
    monkeypatch.setattr("plantsim.simulation._MAX_WRITTEN", 100)
    nodes = ["{name: ram, mass: 5, joint: {type: prismatic, axis: [1, 0, 0]}}"]
    bench = plant(nodes, ["{name: x, type: axis, joint: ram}"], "", "kinematics")
    stuck, late = Fault("stuck", "x.position"), Fault("late_cycles", settings={"by": 0.03})
    happenings = {
        5: lambda: bench.force("x.position", 3.0),
        10: lambda: bench.inject(stuck),
        15: lambda: bench.release("x.position"),
        20: lambda: bench.clear(stuck),
        25: lambda: bench.inject(late),
        35: lambda: bench.clear(late),
        40: lambda: bench.force("x.setpoint", 1.0),
        45: lambda: bench.release("x.setpoint"),
        50: bench.halt,
        55: bench.reset,
    }
    news, known, afresh = News(), {}, 0
    for cycle in range(70):
        happenings.get(cycle, lambda: None)()
        bench.advance({"x.setpoint": min(cycle, 30) / 100} if cycle != 50 else {})
        names = news.take(bench.written)
        afresh += names is None
        known |= {name: bench.values[name] for name in (bench.values if names is None else names)}
        assert known == bench.values
    assert 2 < afresh < 10
