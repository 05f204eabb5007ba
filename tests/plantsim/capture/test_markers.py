import textwrap

import numpy as np
import pytest
from pytest import approx

from plantsim import load_plugin
from plantsim.capture.capture import Capture
from plantsim.devices import catalogue
from plantsim.devices.plugins import loading
from plantsim.geometry.transform import apply
from plantsim.snapshots.codec import decode_layout, encode_layout
from plantsim.snapshots.placing import Placing

SLIDE = "{name: slide, mass: 20, joint: {type: prismatic, axis: [1, 0, 0]}, shapes: [{box: [100, 100, 100]}]}"
POST = "{name: post, position: [300, 0, 0], rotation: [0, 0, 90]}"
AXIS = "{name: x, type: axis, joint: slide}"


def drawn(bench, device):
    """Its state, and its ends in the world in mm, after the way through a recording's format."""
    capture = Capture(bench)
    layout, snapshot = decode_layout(encode_layout(capture.layout)), capture.snapshot()
    (marker,) = (each for each in layout.markers if each.device == device)
    placing, state = Placing(layout), marker.state(snapshot.values, layout.units)
    placing.update(snapshot)
    return state, apply(placing.bodies[marker.body] @ marker.to_body, np.array([marker.start, state.end])) * 1000


@pytest.mark.parametrize("invert", ["false", "true"])
@pytest.mark.parametrize(
    ("sensor", "ends"),
    [
        ("light_barrier, from: [-200, 0, 0], to: [200, 0, 0]", [(300, -200, 0), (300, 200, 0)]),
        ("limit_switch, from: [0, 0, 80], to: [0, 0, 0], senses: slide", [(300, 0, 80), (300, 0, 0)]),
        ("proximity_switch, at: [-54, 0, 0], direction: [1, 0, 0]", [(300, -54, 0), (300, -46, 0)]),
        ("touch_probe, at: [51, 0, 0], senses: slide", [(300, 51, 0), (300, 51, 0)]),
        ("measuring_wheel, at: [0, 0, 80], senses: slide", [(300, 0, 80), (300, 0, 30)]),
        ("distance_sensor, at: [-200, 0, 0], direction: [1, 0, 0], range: 500", [(300, -200, 0), (300, -50, 0)]),
    ],
)
def test_a_sensor_shows_when_the_controller_is_told_that_it_senses(plant, sensor, ends, invert):
    eye = f"{{name: eye, node: post, delay: 0.1, invert: {invert}, type: {sensor}}}"
    bench = plant([SLIDE, POST], [AXIS, eye], mode="kinematics")
    bench.move("x", 300, 0.05)
    assert not drawn(bench, "eye")[0].active
    bench.run(0.1)
    state, found = drawn(bench, "eye")
    assert state.active and state.shown
    assert found == approx(np.array(ends), abs=1e-6)


def test_a_spindle_shows_the_tool_that_is_loaded(plant):
    drill = "{name: drill, type: spindle, node: slide, diameter: 0.5, length: 4, change_time: 0.05, run_up: 0}"
    bench = plant([SLIDE], [AXIS, drill], "units: inch", "kinematics")
    bench.advance({"drill.diameter": 1.0, "drill.run": True, "x.setpoint": 1.0})
    state, ends = drawn(bench, "drill")
    assert (state.radius, state.active) == (approx(0.00635), False)
    bench.run(0.1)
    state, ends = drawn(bench, "drill")
    assert (state.radius, state.active) == (approx(0.0127), True)
    assert ends == approx(np.array([(25.4, 0, 0), (25.4, 0, 101.6)]))


def test_zones_blades_and_lamps_lie_where_their_devices_work(plant):
    devices = [
        "{name: bin, type: sink, node: post, at: [0, 0, 50], size: [200, 40, 100]}",
        "{name: crane, type: source, at: [0, 900, 0],"
        " stock: [{code: L, height: 60, width: 40, flange: 5, web: 5, length: 900}]}",
        "{name: feed, type: feeder, at: [0, -900, 0], parts: [{name: tin, shapes: [{box: [20, 40, 60]}]}]}",
        "{name: saw, type: saw, node: post, length: 400, kerf: 2}",
        "{name: drawn_saw, type: saw, node: slide, length: 400}",
        "{name: lamp, type: lamp, color: red, node: post, at: [10, 0, 0]}",
        "{name: nowhere, type: lamp}",
        "{name: probe, type: touch_probe, deployed: false}",
    ]
    bench = plant([SLIDE, POST], devices, mode="kinematics")
    bench.advance({"lamp.on": True})
    expected = {
        "bin": [(320, -100, 0), (280, 100, 100)],
        "crane": [(0, 900, 0), (900, 960, 40)],
        "feed": [(-10, -920, 0), (10, -880, 60)],
        "saw": [(500, -1, 0), (100, 1, 50)],
        "lamp": [(300, 10, 0), (300, 10, 0)],
        "probe": [(0, 0, 0), (0, 0, 0)],
    }
    assert [marker.device for marker in Capture(bench).layout.markers] == list(expected)
    for device, ends in expected.items():
        assert drawn(bench, device)[1] == approx(np.array(ends), abs=1e-6)
    assert drawn(bench, "lamp")[0].active and not drawn(bench, "probe")[0].shown


def test_devices_name_the_nodes_that_they_drive_or_sit_on(plant, tmp_path):
    code = """
        from plantsim.plugin import Device, Node

        class Badge(Device):
            type = "badge"
            on: Node
    """
    (tmp_path / "badge.py").write_text(textwrap.dedent(code))
    rollers = "{name: roller_$i, repeat: {count: 2, step: [900, 0, 0]}, position: [0, 900, 0],"
    rollers += " shapes: [{cylinder: [50, 100]}], joint: {type: revolute, axis: [0, 0, 1]}}"
    devices = [
        AXIS,
        "{name: cam, type: limit_switch, joint: slide, above: 5}",
        "{name: probe, type: touch_probe, node: post, senses: slide}",
        "{name: way, type: roller_way, rollers: roller_*}",
        "{name: own, type: badge, on: post}",
    ]
    try:
        load_plugin(tmp_path / "badge.py")
        layout = Capture(plant([SLIDE, POST, rollers], devices, mode="kinematics")).layout
    finally:
        for registry in (catalogue.PLUGIN_TYPES, catalogue.PLUGINS, loading._loaded):
            registry.clear()
    assert {device.name: device.nodes for device in layout.devices} == {
        "x": ("slide",),
        "cam": ("slide",),
        "probe": ("post",),
        "way": ("roller_0", "roller_1"),
        "own": ("post",),
        "plant": (),
    }
