"""Moves bodies in the world alone, and tells Bullet afterwards."""

from math import hypot, inf

from plantsim.engines.bodies import JointState
from plantsim.engines.bullet.assembly import Assembly
from plantsim.engines.bullet.library import bullet
from plantsim.engines.world import World
from plantsim.geometry.transform import Vector

ON_PATH = 2e-8  # m or rad; an axis that a step takes this near to its path's point is at that point


class Moves:
    def __init__(self, client: int, world: World, step: float) -> None:
        self._client, self.world, self.step = client, world, step
        self.targets: dict[JointState, float] = {}  # the latest point of each axis's path

    def speeds(self, part: Assembly) -> tuple[Vector, float]:
        """Its velocity in Bullet, and about the most that its spin adds to that at any point."""
        linear, (u, v, w) = bullet.getBaseVelocity(part.id, self._client)
        low, high = bullet.getAABB(part.id, -1, self._client)
        x, y, z = high[0] - low[0], high[1] - low[1], high[2] - low[2]
        return linear, hypot(u * hypot(y, z), v * hypot(x, z), w * hypot(x, y)) / 2

    def run(self, assembly: Assembly, joint: JointState, velocity: float, force: float) -> None:
        """Take a joint through a step. The assembly's `put` tells Bullet."""
        if joint.spec.endless:
            joint.position += velocity * self.step
        elif velocity:
            assembly.travel += abs(velocity) * self.step * joint.lever
            position = joint.position + velocity * self.step
            target = self.targets.get(joint, inf)
            self.world.move_joint(joint, target if -ON_PATH < position - target < ON_PATH else position)
        joint.velocity, joint.force = velocity, force
        joint.force_sum += force
        joint.force_steps += 1

    def shift(self, part: Assembly, way: Vector) -> None:
        if moved := hypot(*way):
            (x, y, z), turn = part.base
            part.base = ((x + way[0], y + way[1], z + way[2]), turn)
            part.travel += moved
            self.world.moved(part.root, moved)

    def resume(self, part: Assembly, gained: Vector) -> None:
        """Tell Bullet where a part has been shifted to, and the velocity that it has gained meanwhile."""
        (x, y, z), angular = bullet.getBaseVelocity(part.id, self._client)
        bullet.resetBasePositionAndOrientation(part.id, *part.base, self._client)
        bullet.resetBaseVelocity(part.id, (x + gained[0], y + gained[1], z + gained[2]), angular, self._client)
