"""The command as a user runs it; in a process of its own wherever that can matter."""

import json
import signal
import subprocess
import sys
import time

import pytest
import trimesh

from cnc_bridge import Client

COMMAND = [sys.executable, "-m", "plantsim"]
HOLES = ["v 100 60 18", "o 100 25 14"]
DROP = """\
format: 1
nodes:
  - {name: ball, free: true, position: [0, 0, 10000], mass: 2, shapes: [{sphere: 50}]}
  - {name: ram, joint: {type: prismatic, axis: [1, 0, 0]}, position: [0, 500, 0], shapes: [{box: [100, 100, 100]}]}
devices:
  - {name: x, type: axis, joint: ram}
"""


def plantsim(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=600)


@pytest.fixture
def drop(tmp_path):
    (tmp_path / "drop.yaml").write_text(DROP)
    return tmp_path / "drop.yaml"


@pytest.fixture
def quick(fast):
    return [f"--set={name}={value}" for name, value in fast.items()]


def port_of(server):
    first = server.stdout.readline()
    assert first.startswith("listening on 127.0.0.1:")
    return int(first.rpartition(":")[2])


def test_json_is_all_that_a_run_prints(drop):
    done = plantsim("run", drop, "--duration", 1, "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["ok"], result["simulated_s"], result["alarms"]) == (0, True, 1, [])
    (ball,) = result["parts"]
    assert (ball["name"], ball["mass"]) == ("ball", 2)
    assert ball["position"] == pytest.approx([0, 0, 10000 - 9810 / 2], abs=5)  # half a step's travel at 9.81 m/s
    assert "pybullet" not in done.stderr


def test_a_job_gives_a_table_and_each_piece_as_stl(command, quick, write_part, tmp_path):
    part = write_part("../[red]a b", holes=HOLES, angles=(0, 30), more="SI\n  v 50 50 0 10 MARK\n")
    flags = ["--stock", 2000, *quick, "--mode", "kinematics", "--in-process", "--out", tmp_path / "out"]
    done = command("run", "drill-saw-line", "--job", part, *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    row = next(line for line in done.stdout.splitlines() if line.startswith("../[red]a b")).split()
    assert (row[3], row[5], row[7], row[9]) == ("1000.00", "0.0/30.0", "2/2", "ok")
    assert "Not made on ../[red]a b" in done.stdout
    files = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert files == ["001-..__red_a_b.stl", "recording.mcap", "report.html", "result.json"]
    (piece,) = json.loads((tmp_path / "out" / "result.json").read_text())["pieces"]
    mesh = trimesh.load(tmp_path / "out" / piece["file"])
    assert mesh.is_watertight
    assert mesh.euler_number == 2 - 2 * len(HOLES)
    assert mesh.bounds.ravel() == pytest.approx([0, 0, 0, piece["length"], 200, 100], abs=0.01)
    assert mesh.volume * 7850e-9 == pytest.approx(piece["mass"], rel=1e-4)


def test_wrong_pieces_end_with_1(command, quick, write_part):
    flags = ["--stock", 2000, *quick, "--mode", "kinematics", "--in-process", "--set", "controller.drill_x=2903"]
    done = command("run", "drill-saw-line", "--job", write_part(holes=HOLES), *flags)
    assert done.returncode == 1
    assert "WRONG" in done.stdout
    assert "the hole on face v at x 100, y 60 is " in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run", "drill-saw-lien", "--duration", 1], "did you mean 'drill-saw-line'"),
        (["run", "drill-saw-line"], "give a job to make, a program to run, or a duration"),
        (["run", "drill-saw-line", "--duration", "nan"], "duration must be"),
        (["run", "drill-saw-line", "--job", "absent.nc1"], "absent.nc1: no such file"),
        (["demo", "--stock", "long"], "the stock 'long' must be"),
        (["demo", "--stock", "I100x50x60x5:6000"], "too thick"),
        (["demo", "--stock", "4000"], "piece B1 needs a bar of"),
        (["demo", "--set", "griper.force=1"], "did you mean 'gripper'"),
        (["demo", "--set", "gripper.forse=1"], "did you mean 'force'"),
        (["demo", "--set", "controller.kerf=-1"], "kerf"),
        (["demo", "--set", "cycle=0.0105"], "whole number of steps"),
        (["run", "drill-saw-line", "--duration", 1, "--set", "controller.sawrate=3"], "did you mean 'saw_rate'"),
        (["demo", "--stock", "I300x150x10.7x7.1:12000"], "piece B1, which is I300x150x10.7x7.1x15"),
        (["demo", "--set", "force"], "NAME=VALUE"),
        (["demo", "--out", __file__], "cannot write to this folder"),
        (["serve", "drill-saw-line", "--port", 70000], "0 to 65535"),
    ],
)
def test_bad_usage_ends_with_2_and_says_why(command, arguments, cause):
    done = command(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_an_unknown_flag_is_json_too(command):
    done = command("demo", "--json", "--fast")
    assert (done.returncode, json.loads(done.stdout)["error"]["cause"]) == (2, "unrecognized arguments: --fast")


def test_a_plate_is_refused_before_anything_moves(write_part, tmp_path):
    plate = write_part("GUSSET", section=("B", 300, 20, 20, 20, 0))
    done = plantsim("run", "drill-saw-line", "--job", write_part(), plate, "--json", "--out", tmp_path / "out")
    assert done.returncode == 2
    assert f"{plate}: piece GUSSET (B300) is refused: it is a plate" in done.stderr
    assert json.loads(done.stdout)["error"]["file"] == str(plate)
    assert not (tmp_path / "out").exists()


def test_a_scene_that_is_no_line_takes_no_job(command, drop, write_part):
    done = command("run", drop, "--job", write_part())
    assert done.returncode == 2
    assert "no 'source' device" in done.stderr


def test_check_reads_a_part_and_names_the_line_where_one_is_cut_off(command, write_part):
    part = write_part(holes=HOLES, quantity=4)
    found = json.loads(command("check", part, "--json").stdout)
    assert [found[key] for key in ("piece", "profile", "length", "quantity", "warnings")] == ["P1", "I200", 1000, 4, []]
    assert [found["holes"][1][key] for key in ("face", "x", "y", "diameter")] == ["o", 100, 25, 14]
    assert "4 x I200" in command("check", part).stdout
    part.write_text(part.read_text().removesuffix("4\nEN\n"))
    done = command("check", part)
    assert done.returncode == 2
    assert f"{part}:28:" in done.stderr


def test_check_lists_a_scenes_signals(command):
    assert "saw_mitre" in command("check", "drill-saw-line").stdout


def test_ctrl_c_keeps_the_pieces_made_so_far(quick, start, write_part, tmp_path):
    part = write_part(length=200, quantity=25)
    run = start(
        "run", "drill-saw-line", "--job", part, *quick, "--mode", "kinematics", "--json", "--out", tmp_path / "out"
    )
    assert "%" in run.stderr.readline()
    run.send_signal(signal.SIGINT)
    output, errors = run.communicate(timeout=120)
    result = json.loads(output)
    assert (run.returncode, [alarm["kind"] for alarm in result["alarms"]]) == (1, ["interrupted"])
    assert "Traceback" not in errors
    made = len(result["pieces"])
    assert made >= 1
    assert all(piece["ok"] for piece in result["pieces"])
    assert result["missing"] == [{"piece": "P1", "count": 25 - made}]
    assert len(list((tmp_path / "out").glob("*.stl"))) == made


def test_serve_takes_one_controller_after_another_until_ctrl_c(start, drop):
    server = start("serve", drop, "--port", 0, "--json")
    port = port_of(server)
    assert "in use" in plantsim("serve", drop, "--port", port).stderr
    with Client(port=port) as client:
        for cycle in range(1, 51):
            state = client.cycle({"x.setpoint": cycle})
        assert (state.time, state.values["x.position"]) == pytest.approx((0.5, 50), abs=1e-3)
    with Client(port=port) as client:
        for _ in range(10):
            state = client.cycle()
        assert (state.time, state.values["x.velocity"]) == (0.6, 0)
        assert client.reset().values["x.position"] == 0
    with Client(port=port, clock="realtime") as client:
        while (state := client.cycle({"x.setpoint": 5})).time < 0.5:
            time.sleep(0.01)
        assert state.values["x.position"] == pytest.approx(5, abs=1e-3)
    server.send_signal(signal.SIGINT)
    assert json.loads(server.communicate(timeout=60)[0])["ok"]
    assert server.returncode == 0


def test_the_emulated_cnc_drives_a_served_plant_from_another_process(quick, start, write_part):
    order = ["drill-saw-line", "--job", write_part(holes=HOLES), "--stock", 2000, *quick, "--json"]
    server = start("serve", *order, "--port", 0, "--once", "--mode", "kinematics")
    done = plantsim("control", *order, "--port", port_of(server))
    assert (done.returncode, json.loads(done.stdout)["alarms"]) == (0, [])
    result = json.loads(server.communicate(timeout=120)[0])
    assert (server.returncode, [piece["ok"] for piece in result["pieces"]]) == (0, [True])


def test_kinematics_needs_no_pybullet_and_help_needs_no_numpy(drop):
    def without(module, *arguments):
        program = f"import sys; sys.modules[{module!r}] = None; from plantsim.cli import main; sys.exit(main())"
        return subprocess.run([sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True)

    assert "OK" in without("pybullet", "run", drop, "--duration", 1, "--mode", "kinematics").stdout
    assert "physics mode needs PyBullet" in without("pybullet", "run", drop, "--duration", 1).stderr
    assert "serve" in without("numpy", "--help").stdout
