import os
import signal

import pytest
from asyncua import ua

from cnc_bridge.operator import Operator


@pytest.fixture(scope="module")
def guarded(serving, tmp_path_factory):
    folder = tmp_path_factory.mktemp("users")
    (folder / "users.txt").write_text("plc:secret\n")
    with serving(
        folder, "--opcua-watchdog", "0.5", "--opcua-users", "users.txt", "--owner", "opcua=belt.run"
    ) as served:
        yield served


async def test_a_silent_plc_and_then_a_lost_plant(guarded, notes, write, until):
    """One test, since it ends the plant."""
    with pytest.raises(ua.uaerrors.BadIdentityTokenRejected):
        await guarded.client().connect()
    panel, plc = guarded.client("plc", "secret"), guarded.client("plc", "secret")
    await panel.connect()
    subscription = await panel.create_subscription(10, notes)
    await subscription.subscribe_events()
    await subscription.subscribe_data_change(panel.get_node("ns=2;s=belt.run"), queuesize=10)

    async with plc:
        assert await write(plc, ("belt.run", True), ("spare.run", False)) == ["Good"] * 2
        await until(lambda: notes.values("belt.run") == [False, True, False] and notes.events)
        assert "has been silent for 0.5 s, so its drives are stopped" in notes.events[0].Message.Text
        with Operator(*guarded.native) as operator:
            assert operator.ping().status.owners == {"belt.run": "opcua"}
        assert await write(panel, ("belt.run", False)) == ["Good"]  # reserved for all sessions, not for the first
        assert await write(plc, ("spare.speed", 1.0)) == ["Good"]

    os.kill(guarded.process.pid, signal.SIGSTOP)
    os.waitpid(guarded.process.pid, os.WUNTRACED)
    assert await write(panel, ("spare.speed", 2.0)) in (["BadTimeout"], ["BadNoCommunication"])
    await until(lambda: notes.status("belt.run") == "BadNoCommunication")
    lost = await panel.get_node("ns=2;s=x.position").read_data_value(raise_on_bad_status=False)
    assert (lost.Value.Value, lost.StatusCode.name) == (None, "BadNoCommunication")
    assert await write(panel, ("belt.run", True)) == ["BadNoCommunication"]
    os.kill(guarded.process.pid, signal.SIGCONT)
    await until(lambda: notes.status("belt.run") == "Good")
    assert notes.values("belt.run")[-1] is False

    guarded.process.kill()
    await until(lambda: notes.status("belt.run") == "BadNoCommunication")
    panel.disconnect_socket()
