"""Pairs that must not touch, and the plant's own signals."""

import pytest
from pytest import approx

X = "{name: x, type: axis, joint: head}"
HEAD = "{name: head, mass: 5, joint: {type: prismatic, axis: [1, 0, 0], max_force: 5000}, shapes: [{sphere: 50}]}"


def post(more="", thickness=100):
    """The head meets it at 200 mm."""
    return (
        f"{{name: post, position: [{250 + thickness / 2}, 0, 0], shapes: [{{box: [{thickness}, 400, 400]}}], {more}}}"
    )


def test_a_touch_is_one_alarm_with_both_names_and_the_time(plant, mode):
    bench = plant([HEAD, post()], [X], "must_not_touch: [[head, post], [post, head]]", mode)
    events = [event for index in range(1, 101) for event in bench.advance({"x.setpoint": 3 * index})]
    assert events == bench.alarms
    (alarm,) = events
    assert (alarm.kind, set(alarm.nodes), alarm.time) == ("collision", {"head", "post"}, 0.667)
    assert alarm.message == "head and post collided at 0.667 s"
    assert bench["plant.alarm"] and bench["plant.collision"]


def test_the_signals_last_until_acknowledged_and_each_new_touch_is_an_alarm(plant, mode):
    bench = plant([HEAD, post()], [X], "must_not_touch: [[head, post]]", mode)
    bench.move("x", 199.9)
    assert not (bench.alarms or bench["plant.alarm"] or bench["plant.collision"])
    bench.move("x", 200)
    bench.advance({"plant.acknowledge": True})
    assert bench["plant.alarm"] and bench["plant.collision"]
    bench.move("x", 199.5)
    bench.move("x", 200)
    assert len(bench.alarms) == 1
    bench.move("x", 190)
    bench.advance({"plant.acknowledge": False})
    assert bench["plant.alarm"] and bench["plant.collision"]
    bench.advance({"plant.acknowledge": True})
    assert not (bench["plant.alarm"] or bench["plant.collision"])
    bench.move("x", 200)
    assert len(bench.alarms) == 2
    assert bench["plant.alarm"] and bench["plant.collision"]


def test_a_touch_within_one_cycle_is_seen(plant, mode):
    bench = plant([HEAD, post("contact: false", 2)], [X], "must_not_touch: [[head, post]]", mode)
    bench.run(0.2, {"x.setpoint": 700})
    assert bench.kinds == ["collision"]


def test_a_bounce_within_one_cycle_is_seen(plant):
    ball = "{name: ball, free: true, position: [300, 0, 750], material: rubber, shapes: [{sphere: 50}]}"
    more = "materials: {rubber: {restitution: 0.8}}\nmust_not_touch: [[parts, post]]"
    bench = plant([ball, post("material: rubber")], more=more)
    bench.run(0.5)
    assert [(alarm.nodes, alarm.time) for alarm in bench.alarms] == [(("post", "ball"), approx(0.3193, abs=0.001))]
    assert bench.at("ball")[2] > 400


def test_two_moving_nodes_that_meet(plant, mode):
    other = post("joint: {type: prismatic, axis: [-1, 0, 0]}, contact: false")
    bench = plant([HEAD, other], [X, "{name: y, type: axis, joint: post}"], "must_not_touch: [[head, post]]", mode)
    bench.move("x", 100, 0.5)
    for index in range(1, 51):
        bench.advance({"x.setpoint": 100 + 0.3 * index, "y.setpoint": 2.7 * index})
    assert [alarm.time for alarm in bench.alarms] == [approx(0.51 + 0.334)]


def test_a_pair_that_touches_at_the_start(plant, mode):
    bench = plant([HEAD.replace("5000", "5000, start: 200"), post()], [X], "must_not_touch: [[head, post]]", mode)
    assert [(alarm.kind, alarm.time) for alarm in bench.advance()] == [("collision", 0)]


def test_a_bar_from_a_source_counts_among_the_parts(plant, mode):
    stock = "{code: M, height: 100, width: 100, flange: 5, web: 5, length: 500}"
    source = f"{{name: in, type: source, at: [250, -5, -5], stock: [{stock}]}}"
    bench = plant([HEAD], [X, source], "gravity: [0, 0, 0]\nmust_not_touch: [[head, parts]]", mode)
    bench.until("in.done", {"in.request": True})
    bench.move("x", 201)
    assert [alarm.nodes for alarm in bench.alarms] == [("head", "bar_1")]


@pytest.mark.parametrize("pairs", ["", "must_not_touch: [[head, parts]]"])
def test_only_the_named_pairs_raise_an_alarm(plant, mode, pairs):
    bench = plant([HEAD, post()], [X], pairs, mode)
    bench.move("x", 300)
    assert bench.alarms == []


@pytest.mark.parametrize(("pair", "start", "met"), [("[rod, head]", -300, "rod.1"), ("[head, rod]", 300, "rod")])
def test_the_pieces_of_a_sawn_node_are_watched_as_it_was(plant, pair, start, met):
    nodes = [
        HEAD.replace("mass", f"position: [{start}, 0, 0], mass"),
        "{name: rod, free: true, position: [0, 0, 5], shapes: [{box: [400, 20, 10]}]}",
        "{name: bow, mass: 5, joint: {type: prismatic, axis: [0, 0, 1], start: 11, max_force: 5000}}",
    ]
    devices = [X, "{name: saw, type: saw, node: bow, length: 100, run_up: 0}", "{name: z, type: axis, joint: bow}"]
    bench = plant(nodes, devices, f"must_not_touch: [{pair}]", "kinematics")
    bench.advance({"saw.run": True})
    bench.move("z", -1)
    bench.move("z", 11)
    assert bench["saw.cuts"] == 1 and not bench.alarms
    bench.move("x", -start / 5)
    assert [(alarm.kind, set(alarm.nodes)) for alarm in bench.alarms] == [("collision", {"head", met})]
