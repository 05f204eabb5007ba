"""Whole jobs on the drill-saw line."""

import threading
from math import pi

import pytest

import plantsim
from cnc_bridge import Client
from cnc_bridge.emulator.drill_saw import control_for
from cnc_bridge.emulator.runner import Runner
from plantsim.work_order import read_work_order

LINE = "drill-saw-line"
HOLES = ["v 100 60 18", "h 700 140 22", "o 100 25 14", "u 100 75 14"]
# A quick job: the gripper starts near the short bar, and the tools are fed faster than real ones.
QUICK = {
    "gripper_start": 8000,
    "controller.saw_rate": 3000,
    "controller.max_saw_feed": 100,
    "controller.drill_feed": 40,
}
# A controller that knows only the units of the first line, and leaves the rest as they start.
UNITS = ("multitasking", "measuring", "probing", "infeed_transfer", "outfeed_transfer", "pusher", "guarded")
BY_CRANE = {"controller.reach": [0, 0]} | {f"controller.{unit}": False for unit in UNITS}


def quick_line(**more):
    return plantsim.load_scene(LINE, QUICK | more)


def assert_made_right(result, count):
    """The tolerances are the product's promise."""
    assert result.alarms == ()
    assert len(result.pieces) == count
    for piece in result.pieces:
        assert piece.faults == ()
        assert piece.length == pytest.approx(piece.ordered_length, abs=1.0)
        assert len(piece.holes) == piece.ordered_holes
        assert all(hole.error <= 0.5 for hole in piece.holes)
    assert abs(result.mass_balance.error) < 0.001
    assert all(part.taken_by for part in result.parts)
    assert result.ok


def test_the_demo_is_the_job_it_is_said_to_be():
    scene = plantsim.load_scene(LINE)
    order = read_work_order(scene, plantsim.demo_job(), ())
    assert [bar.length for bar in order.stock] == [12.0]
    cycles = {"all": 0, "moving": 0, "cut": 0, "longest cut": 0}
    places = {}

    def watch(simulation):
        bar = next((part for part in simulation.rig.world.parts if part.name == "bar_1"), None)
        x = bar.pose[0, 3] if bar else None
        cycles["moving"] += None not in (x, places.get("x")) and abs(x - places["x"]) > 1e-5  # over 1 mm/s
        places["x"] = x
        cycles["all"] += 1
        cycles["cut"] = cycles["cut"] + 1 if simulation.values["saw.run"] else 0
        cycles["longest cut"] = max(cycles["longest cut"], cycles["cut"])

    def observe(simulation):
        simulation.observers.append(lambda: watch(simulation))

    result = plantsim.run(scene, job=plantsim.demo_job(), in_process=True, _observe=observe)
    assert_made_right(result, 3)
    holes = [hole for piece in result.pieces for hole in piece.holes]
    assert len(holes) >= 30
    assert {hole.face for hole in holes} == {"v", "o", "u"}
    assert result.pieces[2].angles == pytest.approx((0, 30), abs=0.02)
    assert cycles["longest cut"] * scene.cycle < 60
    assert cycles["moving"] / cycles["all"] >= 0.2


@pytest.mark.long
def test_masses_are_those_of_the_closed_form(write_part, fast):
    part = write_part(holes=HOLES, quantity=2, section=("I", 200, 100, 8.5, 5.6, 0))
    result = plantsim.run(quick_line(**BY_CRANE, **fast), job=part, stock=[3000], in_process=True)
    assert_made_right(result, 2)
    per_mm = (2 * 100 * 8.5 + 183 * 5.6) * 7850e-9
    holes = pi / 4 * ((18**2 + 22**2) * 5.6 + 2 * 14**2 * 8.5) * 7850e-9
    balance = result.mass_balance
    assert balance.stock == pytest.approx(3000 * per_mm)
    assert balance.kerfs == pytest.approx(2 * 2.5 * per_mm, rel=1e-4)
    assert balance.holes == pytest.approx(2 * holes, rel=0.002)  # a hole is a polygon of 64 sides
    assert [piece.mass for piece in result.pieces] == pytest.approx([1000 * per_mm - holes] * 2, rel=2e-4)
    assert sum(part.mass for part in result.parts) == pytest.approx(balance.pieces + balance.remnants)
    assert [(hole.face, round(hole.x), round(hole.y)) for hole in result.pieces[0].holes] == [
        ("v", 100, 60),
        ("h", 700, 140),
        ("o", 100, 25),
        ("u", 100, 75),
    ]


@pytest.mark.long
def test_runs_repeat_exactly_over_tcp_and_in_process(write_part, fast):
    part = write_part(holes=HOLES[:1], angles=(0, 20))
    first, local = (plantsim.run(quick_line(**fast), job=part, stock=[2000], in_process=each) for each in (False, True))
    assert_made_right(first, 1)
    assert first.trace == local.trace
    assert first.pieces == local.pieces
    starts = [plantsim.run(quick_line(friction=friction), job=part, duration=4).trace for friction in (0.3, 0.31)]
    assert starts[0] != starts[1]


@pytest.mark.parametrize(("force", "alarmed"), [(250, True), (1500, False)])
def test_a_gripper_that_slips_fails_in_physics_and_passes_in_kinematics(write_part, force, alarmed):
    """The CNC notices a large slip. Only inspection finds a smaller one."""
    part = write_part(holes=HOLES[:1], quantity=2)
    scene = quick_line(**BY_CRANE, **{"gripper.force": force})
    slipping = plantsim.run(scene, job=part, in_process=True)
    assert not slipping.ok
    assert bool(slipping.alarms) == alarmed
    assert alarmed or any(abs(piece.length - 1000) > 1 and not piece.ok for piece in slipping.pieces)
    assert_made_right(plantsim.run(scene, job=part, mode="kinematics", in_process=True), 2)


@pytest.mark.parametrize(("mode", "by_crane"), [("physics", True), ("kinematics", True), ("kinematics", False)])
@pytest.mark.long
def test_a_job_of_every_section_with_mitres_and_short_pieces(write_part, mode, by_crane):
    job = [
        write_part("U", 1900, ["v 900 100 30", "o 900 40 12"], (-65, 65), section=("U", 200, 80, 11, 6, 13)),
        write_part("L", 40, ["u 20 30 8", "h 20 30 8"], quantity=2, section=("L", 50, 50, 5, 5, 7)),
        write_part("M", 2000, ["v 500 50 20", "h 500 50 12", "h 900 50 12"], (30, 0), section=("M", 100, 60, 4, 4, 8)),
    ]
    scene = quick_line(**BY_CRANE) if by_crane else quick_line()
    result = plantsim.run(scene, job=job, stock=[2000, 3200], mode=mode, in_process=True)
    assert_made_right(result, 4)
    assert [piece.piece for piece in result.pieces] == ["U", "L", "L", "M"]
    assert result.pieces[0].angles == pytest.approx((-65, 65), abs=0.02)
    assert [len(piece.not_made) for piece in result.pieces] == [0, 0, 0, 1]
    ways_out = {"short_sink", "long_sink"} if by_crane else {"short_bay", "long_bay"}
    assert {part.taken_by for part in result.parts} == ways_out


def test_results_follow_the_machine_not_the_order(write_part, fast):
    """The CNC is told that its drills stand 3 mm from where they do."""
    scene = quick_line(**fast, **{"controller.drill_x": 2903})
    result = plantsim.run(scene, job=write_part(holes=HOLES), stock=[2000], mode="kinematics", in_process=True)
    assert not result.ok
    assert result.alarms == ()
    # The light barrier finds the bar's end to half a cycle's travel, 0.05 mm.
    assert [hole.x for hole in result.pieces[0].holes] == pytest.approx([97, 697, 97, 97], abs=0.051)


def test_a_collision_stops_the_job_and_names_both(write_part):
    """The CNC is not told how wide its gripper is, and swings the blade across it."""
    part = write_part(length=1400, angles=(0, -65))
    scene = quick_line(**{"controller.gripper_width": 1})
    result = plantsim.run(scene, job=part, stock=[2000], mode="kinematics", in_process=True)
    assert not result.ok
    assert result.alarms[0].kind == "collision"
    assert result.alarms[0].nodes[0] == "saw_blade"
    assert result.alarms[0].nodes[1].startswith("gripper_")
    assert result.simulated_s - result.alarms[0].time < 1.1


def test_a_bar_that_is_too_short_is_the_cncs_alarm(write_part):
    scene = quick_line()
    stock = ["4000", "I200x100x8.5x5.6x12:2500"]
    result = plantsim.run(scene, job=write_part(), stock=stock, mode="kinematics", in_process=True)
    assert [alarm.kind for alarm in result.alarms] == ["not_found"]
    assert "the bar's tail" in result.alarms[0].message
    assert [(missing.piece, missing.count) for missing in result.missing] == [("P1", 1)]
    assert not result.ok


def test_an_uncut_bar_is_not_taken_for_a_piece(write_part):
    result = plantsim.run(quick_line(), job=write_part(), stock=[2000], mode="kinematics", duration=12)
    assert [alarm.kind for alarm in result.alarms] == ["duration"]
    assert result.pieces == ()
    assert [part.name for part in result.parts] == ["bar_1"]


def test_a_served_plant_inspects_what_an_outside_controller_made(write_part, fast):
    scene, part = quick_line(**fast), write_part(holes=HOLES)
    job = read_work_order(scene, [part], [2000]).job

    def control(host, port):
        with Client(host, port, subscribe=control_for(job).reads) as client:
            Runner(client).run(control_for(job), lambda: False)

    served = plantsim.serve(
        scene,
        port=0,
        job=part,
        stock=[2000],
        mode="kinematics",
        once=True,
        listening=lambda *address: threading.Thread(target=control, args=address).start(),
    )
    assert_made_right(served, 1)
    assert served.trace == plantsim.run(scene, job=part, stock=[2000], mode="kinematics", in_process=True).trace


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "count", "holes", "unmade"),
    [
        ("topsteel_F1001.nc", 1, 2, "text"),
        ("tluijken_0008-SE0004.nc1", 1, 2, "cope"),
        ("tluijken_0008-SE0009.nc1", 1, 4, "mitre"),
    ],
)
def test_real_parts_are_made(samples, name, count, holes, unmade):
    result = plantsim.run(LINE, job=samples / "dstv" / name)
    assert_made_right(result, count)
    assert len(result.pieces[0].holes) == holes
    assert unmade in " ".join(result.pieces[0].not_made)


def test_a_reset_says_what_it_discards_and_a_stopped_cnc_can_start_again(write_part, fast):
    scene, part = quick_line(**fast), write_part()
    job = read_work_order(scene, [part], [2000]).job

    def control(host, port):
        with Client(host, port, subscribe=control_for(job).reads) as client:
            client.cycle({"datum.setpoint": 500})
            client.reset()
            stopped = Runner(client)
            stopped.run(control_for(job), lambda: stopped.time > 1)
            Runner(client).run(control_for(job), lambda: False)

    def listening(*address):
        threading.Thread(target=control, args=address).start()

    served = plantsim.serve(scene, port=0, job=part, stock=[2000], mode="kinematics", once=True, listening=listening)
    assert_made_right(served, 1)
    assert served.warnings == ("a reset at 0.01 s discarded 1 alarm and 0 bars or pieces",)


def test_a_long_cycle_does_not_cost_accuracy(write_part):
    scene = quick_line(cycle=0.2, step=0.01)
    assert_made_right(plantsim.run(scene, job=write_part(holes=HOLES), stock=[2000], mode="kinematics"), 1)


def test_a_file_that_cannot_be_written_does_not_cost_the_result(write_part, tmp_path, fast):
    (tmp_path / "out" / "001-P1.stl").mkdir(parents=True)
    scene, part, out = quick_line(**fast), write_part(), tmp_path / "out"
    result = plantsim.run(scene, job=[part, part], stock=[3000], mode="kinematics", in_process=True, out=out)
    assert [alarm.kind for alarm in result.alarms] == ["output"]
    assert [piece.ok for piece in result.pieces] == [True, True]
    assert not result.ok
    assert "is ordered by" in result.warnings[0]
