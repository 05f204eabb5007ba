import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from cnc_bridge.server import ServerThread
from plantsim.live import process
from plantsim.live.connecting import connect
from plantsim.live.feed import Feed
from plantsim.live.gallery import Gallery

# A viewer with no window, which does what its first argument says.
SCRIPTED = """
import sys, time
from plantsim.live.parent import Parent
parent = Parent()

def until(condition):
    give_up = time.monotonic() + 40
    while not condition():
        assert time.monotonic() < give_up, f"line {sys._getframe(1).f_lineno} never came true"
        remote.snapshot()
        time.sleep(0.002)

remote = parent.remote()
exec(sys.argv[1])
"""


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr(process, "PROGRAM", ("-c", SCRIPTED))
    return SCRIPTED


@pytest.fixture
def until():
    def wait(condition):
        give_up = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < give_up, "the condition never came true"
            time.sleep(0.002)

    return wait


@pytest.fixture
def serving():
    """Serves a simulation to controllers and watchers."""
    with ExitStack() as stack:

        def serve(simulation, **callbacks):
            feed = stack.enter_context(Feed(simulation))
            server = stack.enter_context(ServerThread(simulation, port=0, watchers=Gallery(feed), **callbacks))

            def watch():
                remote = connect(*server.address, patience=60)
                stack.callback(remote.close)
                return remote

            return SimpleNamespace(feed=feed, server=server, address=server.address, watch=watch, close=stack.close)

        yield serve
