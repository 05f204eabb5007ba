"""The line's handling units, probes and multi-tasking, in whole jobs."""

import re
from itertools import groupby
from pathlib import Path

import pytest

import plantsim
from plantsim.cli import main
from plantsim.scene.files import BUNDLED
from plantsim.work_order import read_work_order

CHANNEL = ("U", 120, 60, 8, 5, 12)
ANGLE = ("L", 80, 80, 8, 8, 10)
TUBE = ("M", 100, 60, 4, 4, 8)


def taken(result):
    return {part.name: part.taken_by for part in result.parts}


@pytest.mark.long
def test_off_size_bars_push_each_other_in_the_queue_and_leave_both_ways(make, made_right, write_part):
    """The trim is cut while the spindles drill and mill the far end of the long piece."""
    holes = ["v 2600o 140 18", "v 2640s 80 14 0l 30 0 0", "o 2650s 22 14"]
    job = [write_part("LONG", 2700, holes), write_part("SHORT", 300, section=CHANNEL)]
    closed_up, at_once = {}, []

    def watch(simulation):
        values = simulation.values
        if values["queue_stop.extended"] and values["queue.run"] and not values["store.remaining"]:
            closed_up["force"] = values["queue.force"]
            closed_up["sides"] = [simulation.world_pose(bar)[1, 3] * 1000 for bar in ("bar_1", "bar_2")]
            closed_up["mass"] = sum(part.mass for part in simulation.parts)
        at_once.append(values["saw.cutting"] and values["drill_v.in_part"])

    options = {"stock_tolerance": 1, "seed": 3, "controller.trim": 100, "controller.max_saw_feed": 25}
    result = make(job, [2000, 3600], "physics", watch, **options)
    made_right(result, 2)
    long = result.pieces[0]
    assert abs(long.height - 200) > 1
    assert abs(long.web_offset) > 0.5
    # Nothing but the stop and the first bar holds the second back. Contacts give by under 0.1 mm.
    assert closed_up["sides"] == pytest.approx([1600, 1600 + long.height], abs=0.1)
    assert closed_up["force"] == pytest.approx(
        0.3 * closed_up["mass"] * 9.81, rel=0.1
    )  # the faces' friction lifts them
    assert any(at_once)
    assert taken(result) == {
        **dict.fromkeys(("bar_1.1", "bar_1", "bar_2.1", "bar_2.2", "bar_2"), "short_bay"),
        "bar_1.2": "long_bay",
    }


def test_a_long_beam_leaves_the_queue_squarely_and_alone(write_part):
    """On two chains of different speed it would swing round, and take the next bar along."""
    job = [write_part("A", section=("I", 300, 150, 10.7, 7.1, 15)), write_part("B", section=("I", 80, 46, 5.2, 3.8, 5))]
    scene, poses = plantsim.load_scene("drill-saw-line", {"stock_tolerance": 1, "gripper_start": 13700}), []

    def observe(simulation):
        def watch():
            if simulation.values["infeed.run"] and not poses:
                poses.extend(simulation.world_pose(bar) for bar in ("bar_1", "bar_2"))

        simulation.observers.append(watch)

    plantsim.run(scene, job=job, stock=[9000], duration=14, in_process=True, _observe=observe)
    sides = [[(pose[1, 3] + pose[1, 0] * x) * 1000 for x in (0, 9)] for pose in poses]
    assert sides[0] == pytest.approx([0, 0], abs=0.1)
    assert all(1550 - 5.2 < side < 1550 for side in sides[1])  # its flange still rests on the queue


@pytest.mark.parametrize("section", [("I", 200, 100, 8.5, 5.6, 12), ANGLE], ids=["I", "L"])
def test_holes_follow_their_reference_edge_only_with_probing(make, made_right, write_part, section):
    y = section[1] / 2
    part = write_part(length=400, holes=[f"v 100u {y} 14", f"v 200s {y} 14", f"v 300o {y} 14"], section=section)
    options = {"stock_tolerance": 1, "seed": 3}
    probed = make(part, [2000], **options)
    made_right(probed, 1)
    off = probed.pieces[0].height - section[1]
    assert abs(off) > 1
    assert [hole.y - y for hole in probed.pieces[0].holes] == pytest.approx([0, off / 2, off], abs=0.03)  # 0.02 a step
    blind = make(part, [2000], **options, **{"controller.probing": False})
    assert (blind.ok, blind.alarms) == (False, ())
    assert [hole.error for hole in blind.pieces[0].holes] == pytest.approx([0, abs(off) / 2, abs(off)], abs=0.02)


def test_the_web_is_probed_with_a_tool_that_fits_between_the_flanges(make, made_right, write_part):
    wide = write_part("WIDE", 300, ["v 150 100 120"])
    narrow = write_part("NARROW", 300, ["u 150s 20 10"], section=("I", 100, 100, 10, 6, 12))
    made_right(make([wide, narrow], [2000], stock_tolerance=1), 2)


def test_multitasking_saves_the_time_of_the_drilling(make, made_right, write_part):
    part = write_part(length=2700, holes=[f"v {x} 100 18" for x in (2600, 2635, 2670)])
    options = {"controller.trim": 100, "controller.max_saw_feed": 10}
    drilling = []
    both = make(part, [3600], **options)
    in_turn = make(
        part,
        [3600],
        watch=lambda simulation: drilling.append(simulation.values["drill_v.in_part"] * simulation.time),
        **options,
        **{"controller.multitasking": False},
    )
    made_right(both, 1)
    made_right(in_turn, 1)
    first_to_last = max(drilling) - min(filter(None, drilling))
    # The drill also takes up to a second to reach the first hole and to leave the last.
    assert first_to_last < in_turn.cycle_time_s - both.cycle_time_s < first_to_last + 2
    saw = [next(unit for unit in result.use if unit.name == "saw") for result in (both, in_turn)]
    assert saw[0].seconds == pytest.approx(saw[1].seconds, abs=0.1)
    assert saw[0].share > saw[1].share


def test_each_tool_is_loaded_once_and_takes_its_time(make, made_right, write_part):
    """The holes share a stop, and the first tool is loaded while the bar travels."""
    holes = [f"v {x} 100 {diameter}" for x, diameter in ((100, 14), (150, 22), (200, 14), (250, 22))]
    part, tools = write_part(length=400, holes=holes), []
    quick = make(part, [2000], tool_change=2, watch=lambda plant: tools.append(plant.values["drill_v.tool_diameter"]))
    slow = make(part, [2000], tool_change=4)
    made_right(slow, 1)
    assert [tool for tool, _ in groupby(tools)] == [18, 14, 22]
    assert slow.cycle_time_s - quick.cycle_time_s == pytest.approx(2, abs=0.02)


def test_a_bar_that_would_swing_round_a_shorter_one_waits_for_the_next_batch(make, made_right, write_part):
    job = [
        write_part("A", 200, section=ANGLE),
        write_part("B", 200, ["v 100 50 20", "h 100 50 12"], section=TUBE),
        write_part("C", 2000, section=CHANNEL),
    ]
    stock_left = []
    result = make(job, [2000, 4000], watch=lambda plant: stock_left.append(plant.values["store.remaining"]))
    made_right(result, 3)
    (_, first), (_, second), (_, third), _ = [(left, len(list(cycles))) for left, cycles in groupby(stock_left)]
    assert first + second < 200 < 2000 < third  # cycles: two bars are laid at once, and the third a bar later
    assert taken(result)["bar_3"] == "long_bay"  # a remnant


def test_the_gripper_does_not_run_into_a_long_remnant_on_its_way_to_a_short_bar(make, made_right, write_part):
    beyond_tail = []

    def watch(plant):
        if plant.values["saw.cuts"] == 1 and not plant.values["long_bay.count"]:
            beyond_tail.append(plant.values["gripper_x.position"] - plant.world_pose("bar_1")[0, 3] * 1000 - 10000)

    job = [write_part("A", 1600), write_part("B", 300, section=CHANNEL)]
    made_right(make(job, [2000, 10000], watch=watch), 2)
    assert min(beyond_tail) == pytest.approx(beyond_tail[0], abs=0.1)  # no deeper than while it held the bar


def test_the_crane_lays_the_bars_if_the_barrier_is_moved_past_the_store(make, made_right, write_part):
    places = {"barrier_x": 5500, "source_x": 6000}
    made_right(make(write_part(length=300), [2000], **places), 1)
    with pytest.raises(plantsim.InputError, match="store_x must lie beyond barrier_x"):
        make(write_part(length=300), [2000], **places, **{"controller.infeed_transfer": True})


def test_the_table_makes_room_for_drills_that_are_moved_towards_the_saw(capsys):
    assert main(["check", "drill-saw-line", "--set", "drill_x=2600"]) == 0
    assert "warning" not in capsys.readouterr().err


def test_a_wedge_that_the_pusher_does_not_span_goes_by_crane(make, made_right, write_part):
    part = write_part(length=1900, angles=(-60, 0), section=("I", 500, 200, 16, 10, 21))
    result = make(part, [3000])
    made_right(result, 1)
    assert taken(result) == {"bar_1.1": "short_sink", "bar_1.2": "short_bay", "bar_1": "short_bay"}


def test_a_bar_is_measured_and_refused_if_its_pieces_do_not_fit(make, write_part):
    result = make(write_part(length=1800), ["2400", "I200x100x8.5x5.6x12:2300"])
    (alarm,) = result.alarms
    assert alarm.kind == "short_bar"
    measured, needed = map(float, re.findall(r"(\d+) mm", alarm.message))
    assert measured == pytest.approx(2300, abs=1.25)  # half a cycle's travel at the tail, and rounding
    assert needed == round(1800 + 2.5 / 2 + 560)


@pytest.mark.parametrize(
    ("overrides", "kind", "signal"),
    [
        ({"short_bay.automatic": False}, "timeout", "short_bay.count"),
        ({"long_bay.automatic": False}, "timeout", "long_bay.count"),
        ({"queue_front.direction": [0, 0, 1]}, "timeout", "queue_front.valid"),
        ({"runout.to": [-2500, -100, 12]}, "not_found", "runout.blocked"),
        ({"controller.probe_length": 40}, "not_found", "in vain for the"),
        ({"controller.probe_length": 20}, "not_found", "probe.touched"),
    ],
)
def test_a_unit_that_fails_is_a_named_alarm(make, write_part, overrides, kind, signal):
    result = make(write_part(length=1850, holes=["v 100 100 18"]), [2500], **overrides)
    (alarm,) = result.alarms
    assert alarm.kind == kind
    assert signal in alarm.message


@pytest.mark.parametrize(("guard", "hand"), [("emergency_stop", "press"), ("guard_door", "open")])
def test_a_safety_device_halts_the_line_and_ends_the_program(make, write_part, guard, hand):
    speeds = []

    def watch(simulation):
        speeds.append([simulation.values[f"{drive}.velocity"] for drive in ("gripper_x", "queue")])
        if simulation.time == 1:
            simulation.rig.board.inputs[f"{guard}.{hand}"].write(True)

    result = make(write_part(), [2000], watch=watch)
    assert [(alarm.kind, alarm.time) for alarm in result.alarms] == [(guard, 1.01)]
    assert all(speeds[99])
    assert speeds[-1] == [0, 0]


def test_the_batch_is_the_job_it_is_said_to_be():
    scene = plantsim.load_scene("drill-saw-line")
    job = read_work_order(scene, sorted((BUNDLED / "jobs" / "batch").glob("*.nc1")), ()).job
    assert [(bar.profile.code, len(bar.pieces)) for bar in job.bars] == [("I", 4), ("U", 4), ("L", 4)]
    holes = [hole for piece in job.pieces for hole in piece.holes]
    assert [piece.not_made for piece in job.pieces if piece.not_made] == []
    assert {hole.reference for hole in holes} == {"o", "s", "u"}
    assert {hole.face for hole in holes if hole.slot} == {"v", "o", "u"}


def test_a_copy_of_the_first_line_still_makes_its_parts(made_right, write_part):
    """It has none of the later units, and leaves slots undone."""
    part = write_part(length=1900, holes=["v 100o 60 18", "o 100 25 14", "v 500 100 18 0l 30 0 0"])
    scene = plantsim.load_scene(Path(__file__).with_name("crane-line.yaml"), {"gripper_start": 8000})
    result = plantsim.run(scene, job=part, stock=[2500], mode="kinematics", in_process=True)
    made_right(result, 1)
    assert len(result.pieces[0].not_made) == 1
    assert taken(result) == {"bar_1.1": "long_sink", "bar_1": "short_sink"}
