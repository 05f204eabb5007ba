"""Takes several steps at once while no device has anything to decide. The result is the same to the last digit."""

from plantsim.devices.device import Device, Rig
from plantsim.devices.drives.axis import Axis
from plantsim.devices.drives.follower import Follower
from plantsim.engines.bodies import JointState


def stride(rig: Rig, left: int) -> int | None:
    """Take up to the `left` steps of a cycle, and say how many. It stops where a watch falls due.

    None says that a device is in the way, and not the engine.
    """
    if not rig.commands.direct:
        return None
    moving: dict[JointState, Follower] = {}
    others: list[Device] = []
    for device in rig.active:
        if device.stepping:
            if not isinstance(device, Axis) or (follower := device.plain_follower) is None:
                others.append(device)
            elif len(follower.path) == left:
                moving[device.joint] = follower
            elif not follower.standing:
                return None
    for device in others:
        if not device.holds_still(moving):
            return None
    engine = rig.engine
    if engine.has_forces:
        tracks = {joint: track for joint, follower in moving.items() if (track := follower.track())}
        steps = engine.stride(tracks, left) if len(tracks) == len(moving) else 0
    else:
        paths = {}
        for joint, follower in moving.items():
            paths[joint] = follower.path[::-1]
        steps = engine.follow(paths, left)
    if steps:
        for follower in moving.values():
            follower.skip(steps)
    return steps
