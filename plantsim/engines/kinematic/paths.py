"""`World.move_joint` to each point of a path in turn, up to a step in which a watch falls due."""

from math import inf

from plantsim.engines.bodies import Body, JointState
from plantsim.engines.world import World

Paths = dict[JointState, list[float]]
Riders = dict[JointState, list[Body]]  # further bodies that go as far as a joint's own


def move_along(world: World, paths: Paths, steps: int, dt: float, riders: Riders) -> int:
    """Says how many of the steps it took. No joint may pause."""
    taken, due = 0, world.due
    tracks = [(joint, path, joint.lever, joint.bodies + riders.get(joint, [])) for joint, path in paths.items()]
    if len(tracks) == 1 and not due:
        joint, path, _, bodies = tracks[0]
        return move_alone(world, joint, path[:steps], dt, bodies)
    while taken < steps and not due:
        for joint, path, lever, bodies in tracks:
            position = path[taken]
            move = position - joint.position
            joint.position, joint.velocity, distance = position, move / dt, abs(move) * lever
            for body in bodies:
                body.known_pose = None
                body.travel = travel = body.travel + distance
                if travel > body.due:
                    body.due = inf
                    due.append(body)
        taken += 1
    return taken


def move_alone(world: World, joint: JointState, path: list[float], dt: float, bodies: list[Body]) -> int:
    """The usual case, with the same sums. Only the body whose watch is nearest is asked in each step.

    It also stops before a pause.
    """
    first = bodies[0]
    if len(bodies) > 1:
        for body in bodies:
            if body.due - body.travel < first.due - first.travel:
                first = body
    travel, due, lever = first.travel, first.due, joint.lever
    before = position = joint.position
    distances = []
    for point in path:
        if point > position:
            distance = (point - position) * lever
        elif point < position:
            distance = (position - point) * lever
        else:
            break
        before, position = position, point
        distances.append(distance)
        travel += distance
        if travel > due:
            break
    if not distances:
        return 0
    joint.position, joint.velocity = position, (position - before) / dt
    for body in bodies:
        own = travel
        if body is not first:
            own = body.travel
            for distance in distances:
                own += distance
        body.known_pose, body.travel = None, own
        if own > body.due:
            body.due = inf
            world.due.append(body)
    return len(distances)
