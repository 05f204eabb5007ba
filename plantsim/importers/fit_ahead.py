"""Fits the meshes of an import on several cores, before its scene is loaded. Run as a module, it is one worker."""

import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Thread

from cnc_bridge.errors import InputError
from plantsim.fitting.cache import Bundle
from plantsim.fitting.fitter import Job, listing, records_of
from plantsim.scene.loader import load_scene
from plantsim.workers import process
from plantsim.workers.pool import usable_cores

_MOST_WORKERS = 3  # beside this process, since each takes some hundred MB
_ALONE = 2.0  # s of fitting before workers start, which takes them about as long


def fit_ahead(scene: Path, bundle: Bundle) -> None:
    """It only saves time: whatever fails here is fitted or refused when the scene is loaded."""
    with listing() as listed, suppress(InputError):
        load_scene(scene)
    jobs = deque(sorted(listed.values(), key=lambda job: -len(job.triangles)))
    workers: dict[Thread, subprocess.Popen[bytes]] = {}
    start = time.monotonic()
    try:
        for job in _taken(jobs):
            if not workers and time.monotonic() - start >= _ALONE:
                for _ in range(min(usable_cores() - 1, _MOST_WORKERS, len(jobs))):
                    with suppress(OSError):
                        child = process.start(__name__)
                        workers[thread := Thread(target=_feed, args=(child, jobs, bundle), daemon=True)] = child
                        thread.start()
            bundle.used.update(records_of(job))
        for thread in workers:
            thread.join()
    finally:
        for child in workers.values():
            child.kill()
            child.wait()


def _taken(jobs: deque[Job]) -> Iterator[Job]:
    with suppress(IndexError):
        while True:
            yield jobs.popleft()


def _feed(child: "subprocess.Popen[bytes]", jobs: deque[Job], bundle: Bundle) -> None:
    assert child.stdin and child.stdout
    with suppress(OSError, EOFError, pickle.UnpicklingError), child.stdin, child.stdout:
        for job in _taken(jobs):
            process.send(job, child.stdin)
            bundle.used.update(pickle.load(child.stdout))


def _serve() -> None:
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), process.pipe_to_parent() as pipe:
        while True:
            process.send(records_of(pickle.load(sys.stdin.buffer)), pipe)


if __name__ == "__main__":
    _serve()
