import json
import os
import signal
import subprocess
import sys

import pytest

from plantsim import InputError, compare, load_scene, run

COMMAND = [sys.executable, "-m", "plantsim", "compare"]
PUSHER = """\
format: 1
parameters: {block: 0}
nodes:
  - {name: table, position: [0, 0, -50], shapes: [{box: [4000, 1000, 100]}]}
  - name: ram
    position: [-250, 0, 60]
    joint: {type: prismatic, axis: [1, 0, 0], limits: [0, 1500], max_force: 5000}
    mass: 50
    shapes: [{box: [100, 300, 100]}]
  - {name: block, free: true, position: [$block, 0, 50], shapes: [{box: [200, 200, 100]}]}
devices:
  - {name: x, type: axis, joint: ram, mode: profile, max_velocity: 200}
  - {name: eye, type: light_barrier, from: [200, -400, 5], to: [200, 400, 5]}
"""
# A device that stands in for a controller. CRASH makes it end its process.
PLUGIN = """\
import os
from plantsim import plugin

print("a plug-in may print")


class Shove(plugin.Device):
    type = "test.shove"

    def end_cycle(self):
        if "CRASH" in os.environ:
            os._exit(7)
        self.plant._device.rig.board.inputs["x.setpoint"].write(300.0)
"""


@pytest.fixture
def pusher_file(tmp_path):
    (tmp_path / "pusher.yaml").write_text(PUSHER)
    return tmp_path / "pusher.yaml"


@pytest.fixture
def push(tmp_path):
    """The command, on a ram that sets off by itself."""
    (tmp_path / "driven.yaml").write_text(PUSHER + "  - {name: go, type: test.shove}\n")
    (tmp_path / "starter.py").write_text(PLUGIN)
    command = [*COMMAND, str(tmp_path / "driven.yaml"), "--plugin", str(tmp_path / "starter.py"), "--duration", "2"]
    return lambda *more, **options: subprocess.run([*command, *more], capture_output=True, text=True, **options)


def test_a_block_that_the_kinematic_ram_passes_through(push):
    done = push("--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["ok"], found["agree"]) == (1, False, False)
    assert found["physics"]["result"]["ok"] and found["kinematics"]["result"]["ok"]
    (block,) = found["parts"]
    assert block["distance"] == pytest.approx(200, abs=0.5)
    assert found["differences"] == [f"part block ends {block['distance']:.2f} mm apart"]
    # The block's front reaches the ray when the ram has gone 200 mm: after 1 s, 0.1 s lost on the ramp and one cycle.
    first = found["first_difference"]
    assert (first["signal"], first["physics"], first["kinematics"]) == ("eye.blocked", True, False)
    assert first["time"] == pytest.approx(1.11, abs=0.021)
    assert (found["events"]["lone"][0]["signal"], found["events"]["lone"][0]["mode"]) == ("eye.blocked", "physics")
    assert found["ignored"] == ["x.force"]
    assert found["physics"]["cpu_s"] > 0
    assert found["physics"]["peak_mb"] > found["kinematics"]["peak_mb"] > 10


def test_the_text_says_where_they_part_or_that_they_agree(push):
    differing, agreeing = push(), push("--set", "block=1000")
    assert "eye.blocked is true in physics and false in kinematics" in differing.stdout
    assert "part block ends 200" in differing.stdout
    assert (differing.returncode, agreeing.returncode) == (1, 0)
    assert "No signal differs" in agreeing.stdout
    assert "OK: the outcomes agree within 0.5 mm" in agreeing.stdout


def test_a_process_that_dies_is_reported(push):
    done = push("--json", env={**os.environ, "CRASH": "1"})
    assert done.returncode == 1
    assert json.loads(done.stdout)["error"]["cause"] == "the physics run ended with status 7, and left no result"
    assert "Traceback" not in done.stderr


def test_each_side_is_the_plain_run(pusher_file, tmp_path):
    (tmp_path / "out" / "kinematics" / "report.html").mkdir(parents=True)
    warned = []
    found = compare(pusher_file, {"seed": 4}, duration=0.3, out=tmp_path / "out", warn=warned.append)
    assert found.ok
    assert tuple(warned) == found.warnings and warned[0].startswith("there is no report")  # it comes only at the end
    for mode in ("physics", "kinematics"):
        alone = run(load_scene(pusher_file, {"seed": 4}), duration=0.3, mode=mode)
        assert (getattr(found, mode).result.trace, getattr(found, mode).result.seed) == (alone.trace, 4)
        assert json.loads((tmp_path / "out" / mode / "result.json").read_text())["mode"] == mode


def test_bad_input_keeps_its_place(pusher_file):
    with pytest.raises(InputError, match=r"pusher.yaml:10: node 'block'"):
        compare(pusher_file, {"block": "far"}, duration=1)
    with pytest.raises(InputError, match="tolerance"):
        compare(pusher_file, duration=1, tolerance=float("nan"))
    with pytest.raises(InputError, match="file or name"):
        compare(load_scene(pusher_file), duration=1)


def test_ctrl_c_ends_both_runs_with_their_results(pusher_file):
    """The scene's warning comes once both plants are built."""
    pusher_file.write_text(PUSHER.replace("[0, 1500]", "[10, 1500]"))
    command = [*COMMAND, str(pusher_file), "--duration", "1e6", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "warning" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=120)  # which also waits for the two that share its stderr
    found = json.loads(output)
    assert (process.returncode, found["interrupted"], found["agree"], errors) == (1, True, False, "")
    for mode in ("physics", "kinematics"):
        assert [alarm["kind"] for alarm in found[mode]["result"]["alarms"]] == ["interrupted"]


@pytest.mark.parametrize("slips", [False, True])
@pytest.mark.long
def test_a_job_with_a_grip_that_holds_or_slips(write_part, fast, slips):
    overrides = fast | ({"gripper.force": 5} if slips else {})
    found = compare("drill-saw-line", overrides, job=write_part(holes=["v 100 60 18"]), stock=[3000])
    assert (found.agree, found.physics.result.ok, found.kinematics.result.ok) == (not slips, not slips, True)
    (pair,) = found.pieces
    assert bool(pair.difference) == slips
    assert pair.kinematics.solid.volume() * 7850e-9 == pytest.approx(pair.kinematics.mass, rel=1e-6)
    assert found.events.lone if slips else pair.hole_distance < 0.2
