"""A controller on TCP: a real client, in a thread or in a process."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import pytest

from cnc_bridge import BridgeError, Client
from plantsim import InputError, run_scenario

BLOCKED = "expect: [at_end: eye.blocked]"
REALTIME = {"clock": "realtime", "watchdog": 0}


@pytest.fixture
def visit(write):
    def run(act, text=BLOCKED, tcp="{}", **options):
        over, clients = Event(), []

        def client(host, port):
            with suppress(BridgeError), Client(host, port, **options) as link:
                act(link, over)

        with ThreadPoolExecutor(1) as pool:
            try:
                path = write(text, controller=f"{{tcp: {tcp}}}")
                verdict = run_scenario(path, listening=lambda *address: clients.append(pool.submit(client, *address)))
            finally:
                over.set()
        clients[0].result()
        return verdict

    return run


def drive(link, over=None):
    for cycle in range(1, 16):
        link.cycle({"x.setpoint": 10.0 * cycle})
    link.cycle({})


def endless(link, over):
    drive(link)
    while not over.wait(0.001):
        link.cycle({})


def test_the_run_ends_when_the_controller_leaves(visit):
    verdict = visit(lambda link, _: (link.reset(), drive(link)), "expect: [eventually: eye.blocked, at_end: finished]")
    assert verdict.passed, verdict
    assert verdict.result.simulated_s == 0.17


def test_one_that_never_leaves_needs_an_until(visit, failure):
    assert "needs an 'until'" in failure(visit(endless)).message
    verdict = visit(endless, f"until: time >= 0.5\n{BLOCKED}")
    assert (verdict.passed, verdict.result.simulated_s) == (True, 0.5)


def test_one_that_leaves_before_the_until_may_have_crashed(visit, failure):
    assert "left before time >= 0.5 came" in failure(visit(drive, f"until: time >= 0.5\n{BLOCKED}")).message
    assert visit(drive, f"until: finished\n{BLOCKED}")


def test_a_realtime_controller_is_stopped_at_the_very_cycle(visit):
    verdict = visit(endless, "until: time >= 0.2\nexpect: [alarm: none]", "{silence: 60}", **REALTIME)
    assert (verdict.passed, verdict.result.simulated_s) == (True, 0.2)
    assert verdict.result.realtime.cycles


@pytest.mark.parametrize(
    ("act", "tcp", "words"),
    [
        (lambda link, over: over.wait(60), "{silence: 0.1}", "has sent no cycle for 0.1 s"),
        (lambda link, over: None, "{}", "left before its first cycle"),
        (lambda link, over: link.cycle({}), "{}", "never changed an input"),
        (lambda link, over: (drive(link), link.reset()), "{}", "asked for a reset"),
    ],
)
def test_a_controller_that_misbehaves_fails(visit, failure, act, tcp, words):
    assert words in failure(visit(act, "expect: [alarm: none]", tcp)).message


def test_a_realtime_controller_must_speak_though_its_watchdog_is_off(visit, failure):
    text = "until: time >= 0.9\nexpect: [never: eye.blocked]"
    mute = failure(visit(lambda link, over: over.wait(60), text, "{silence: 0.1}", **REALTIME))
    assert ("has sent no cycle" in mute.message, mute.time) == (True, 0)

    def hangs(link, over):
        link.cycle({"drill.run": True})
        over.wait(60)

    assert "has sent no cycle for 0.2 s" in failure(visit(hangs, text, "{silence: 0.2}", **REALTIME)).message


def test_a_realtime_controller_may_take_its_time_before_it_resets(visit):
    def act(link, over):
        over.wait(0.05)
        link.reset()
        endless(link, over)

    assert visit(act, "until: time >= 0.2\nexpect: [alarm: none]", "{silence: 60}", **REALTIME)


def test_the_halt_of_the_plant_is_no_safe_stop_of_the_controller(visit):
    def crash(link, over):
        for cycle in range(1, 38):
            link.cycle({"x.setpoint": 10.0 * cycle})

    verdict = visit(crash, "expect: [alarm: collision, safe_stop: 0.5]")
    assert "left before x had come to rest" in verdict.failures[0].message


def test_the_halt_at_the_end_changes_no_value(visit):
    def moves(link, over):
        for cycle in range(1, 99):
            link.cycle({"x.setpoint": 10.0 * cycle})

    verdict = visit(moves, "until: time >= 0.1\nmeasure: {told: actual(x.setpoint)}")
    assert verdict.measures["told"] == 100


def test_one_that_never_comes_fails(write, failure, capsys):
    check = failure(run_scenario(write("expect: [alarm: none]", controller="{tcp: {wait: 0.05}}")))
    port = capsys.readouterr().err.strip().rpartition(":")[2]
    assert f"no controller came to port {port} in 0.05 s" in check.message


PLC = """
import os, sys, time
from cnc_bridge import Client
open("pid", "w").write(str(os.getpid()))
with Client(os.environ["PLANTSIM_HOST"], int(sys.argv[1])) as link:
    for cycle in range(1, 16):
        link.cycle({"x.setpoint": 10.0 * cycle})
    %s
"""


@pytest.fixture
def started(write, tmp_path):
    def make(last_line, text=BLOCKED):
        (tmp_path / "plc.py").write_text(PLC % last_line)
        return write(text, controller=f"{{tcp: {{command: [{sys.executable}, plc.py, '{{port}}']}}}}")

    return make


def test_a_command_needs_leave_and_ends_with_the_scenario(started, tmp_path):
    path = started("time.sleep(600)", f"until: x.position == 150\n{BLOCKED}")
    with pytest.raises(InputError, match="--allow-commands"):
        run_scenario(path)
    assert not (tmp_path / "pid").exists()
    assert run_scenario(path, allow_commands=True)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_command_that_crashes_or_is_missing_fails(started, write, failure):
    crashed = failure(run_scenario(started("1 / 0"), allow_commands=True))
    assert "status 1 (ZeroDivisionError" in crashed.message
    missing = write("expect: [alarm: none]", controller="{tcp: {command: [./no-such-plc]}}")
    assert "did not start" in failure(run_scenario(missing, allow_commands=True)).message
