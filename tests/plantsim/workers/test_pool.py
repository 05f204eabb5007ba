import os
import subprocess
import sys
import time
from pathlib import Path
from threading import Event

import pytest

from cnc_bridge.errors import InputError
from plantsim.workers.pool import Workers

HERE = Path(__file__).parent


@pytest.fixture
def act(monkeypatch):
    monkeypatch.syspath_prepend(HERE)
    from worker_tasks import act

    return act


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def in_order(workers, act, tasks, **options):
    return sorted(workers.as_finished(act, tasks, **options), key=lambda done: done.index)


def test_the_same_processes_serve_call_after_call(act):
    with Workers(2) as workers:
        first, second = (in_order(workers, act, [("invert", n) for n in (1, 2, 4, 8)]) for _ in range(2))
    assert [done.value[1] for done in first] == [done.value[1] for done in second] == [1, 0.5, 0.25, 0.125]
    pids = {done.value[0] for done in first + second}
    assert len(pids) == 2 and os.getpid() not in pids and not any(map(alive, pids))


def test_each_way_to_fail_is_told_apart_and_spares_the_other_tasks(act, tmp_path):
    tasks = [("die", tmp_path / "a"), ("die once", tmp_path / "b"), ("hang", tmp_path / "c"), ("refuse", 0)]
    tasks += [("invert", 0), ("unpicklable", 0), ("invert", 4)]
    with Workers(2) as workers:
        found = in_order(workers, act, tasks, wall_limit=lambda task: 0.5 if task[0] == "hang" else None)
    kinds = [done.failure and done.failure.kind for done in found]
    assert kinds == ["crashed", None, "hung", "refused", "error", "error", None]
    assert [done.tries for done in found] == [2, 2, 1, 1, 1, 1, 1]
    assert "signal 9" in found[0].failure.message
    assert found[3].failure.message == "line.yaml:7: too oily"
    assert "ZeroDivisionError" in found[4].failure.message and "worker_tasks.py" in found[4].failure.traceback


def test_stop_keeps_what_is_finished_and_kills_the_rest(act, tmp_path):
    stop, mark, found = Event(), tmp_path / "pid", []
    with Workers(1) as workers:
        for done in workers.as_finished(act, [("invert", 1), ("hang", mark), ("invert", 2)], stop=stop):
            found.append(done.index)
            pid = wait_for(lambda: mark.exists() and mark.read_text())
            stop.set()
        assert found == [0] and not alive(pid)
        assert in_order(workers, act, [("invert", 2)])[0].value[1] == 0.5


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker must itself notice")
def test_a_hung_worker_goes_with_a_killed_script_that_has_no_main_guard(tmp_path):
    mark, script = tmp_path / "pid", tmp_path / "script.py"
    script.write_text(
        f"import sys; sys.path[:0] = {[str(HERE), str(HERE.parents[2])]}\n"
        "from plantsim.workers.pool import Workers\nfrom worker_tasks import act\nprint('once', flush=True)\n"
        f"list(Workers(1).as_finished(act, [('hang', {str(mark)!r})]))\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as parent:
        try:
            pid = wait_for(lambda: mark.exists() and mark.read_text())
        finally:
            parent.kill()
        wait_for(lambda: not alive(pid))
        assert parent.stdout.read() == b"once\n"


def test_more_workers_than_the_system_allows_are_refused(act):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    with Workers(2) as workers, pytest.raises(InputError, match="cannot start worker 1 of 2: Too many open files"):
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, before[1]))
        try:
            in_order(workers, act, [("invert", 1)])
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.mark.parametrize("count", [0, -1, 10**6, 1.5])
def test_an_impossible_count_is_refused(count):
    with pytest.raises(InputError, match="number of workers"):
        Workers(count)
