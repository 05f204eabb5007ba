"""A body in Bullet, with a note of all that it has been told. So it can be taken out, and loaded again as it was."""

from collections.abc import Mapping, Sequence

from plantsim.engines.bullet.library import bullet
from plantsim.engines.bullet.urdf import Description

Bounds = tuple[Sequence[float], Sequence[float]]  # the lowest corner and the highest


class Loaded:
    floating = False  # whether it is a free part

    def __init__(self, client: int, description: Description, options: Mapping[str, object]) -> None:
        self._client, self._description, self._options = client, description, options
        self.id = description.load(client, **options)
        self.links = dict(enumerate(description.links, -1))
        self.bulk = description.shapes + len(self.links)  # a measure of its memory, and of the time to load it
        self.parked: Bounds | None = None  # the box that stands in for it, while it is out of the world
        self.reloaded = False  # since it was last woken
        self.unused = 0  # counted up by `Parking`, and 0 again whenever it is needed
        self._changes: dict[tuple[int, tuple[str, ...]], Mapping[str, object]] = {}  # the latest comes last
        self._ghosts: list[int] = []
        self._apart: dict[tuple[int, Loaded, int], None] = {}
        self._base: tuple[tuple[object, ...], tuple[object, ...]] | None = None  # pose and velocity, as noted
        self._joints: dict[int, tuple[float, float]] = {}

    def change(self, link: int, **values: object) -> None:
        key = (link, tuple(values))
        self._changes.pop(key, None)
        self._changes[key] = values
        if not self.parked:
            bullet.changeDynamics(self.id, link, physicsClientId=self._client, **values)

    def make_ghost(self, link: int) -> None:
        """Let it collide with nothing."""
        self._ghosts.append(link)
        bullet.setCollisionFilterGroupMask(self.id, link, 0, 0, self._client)

    def let_collide(self, link: int, other: "Loaded", other_link: int, collide: bool) -> None:
        for one, pair in ((self, (link, other, other_link)), (other, (other_link, self, link))):
            if collide:
                one._apart.pop(pair, None)
            else:
                one._apart[pair] = None
        bullet.setCollisionFilterPair(self.id, other.id, link, other_link, collide, self._client)

    def boxes(self) -> list[Bounds]:
        return [bullet.getAABB(self.id, link, self._client) for link, each in self.links.items() if each.material]

    def command_again(self) -> None:
        """Tell Bullet what its drives were last told, if it has any."""

    def remove(self) -> None:
        for link, other, other_link in list(self._apart):
            other._apart.pop((other_link, self, link), None)
        bullet.removeBody(self.id, self._client)

    def park(self) -> None:
        """Leave a box in its place that nothing touches. Bullet gives that the number which has just come free."""
        lows, highs = zip(*self.boxes(), strict=True)
        self.note_state()
        self.parked = tuple(map(min, zip(*lows, strict=True))), tuple(map(max, zip(*highs, strict=True)))
        bullet.removeBody(self.id, self._client)
        self.load_again()

    def unpark(self) -> None:
        self.parked = None
        bullet.removeBody(self.id, self._client)
        self.load_again()
        self.command_again()

    def note_state(self) -> None:
        client = self._client
        if self.floating:
            self._base = bullet.getBasePositionAndOrientation(self.id, client), bullet.getBaseVelocity(self.id, client)
        if not self.parked:
            jointed = (link for link, each in self.links.items() if each.joint)
            self._joints = {link: bullet.getJointState(self.id, link, client)[:2] for link in jointed}

    def load_again(self) -> None:
        """In the state that was noted, but without commands or contact points. Its number must be Bullet's next."""
        client = self._client
        index = _stand_in(client, self.parked) if self.parked else self._description.load(client, **self._options)
        assert index == self.id
        if self.parked:
            return
        self.reloaded = True
        for (link, _), values in self._changes.items():
            bullet.changeDynamics(index, link, physicsClientId=client, **values)
        for link in self._ghosts:
            bullet.setCollisionFilterGroupMask(index, link, 0, 0, client)
        if self._base:
            bullet.resetBasePositionAndOrientation(index, *self._base[0], client)
            bullet.resetBaseVelocity(index, *self._base[1], client)
        for link, state in self._joints.items():
            bullet.resetJointState(index, link, *state, client)
            bullet.setJointMotorControl2(index, link, bullet.VELOCITY_CONTROL, force=0.0, physicsClientId=client)
        if self._apart:  # Bullet has paired it before it had its number. This pairs it anew, and no other body
            bullet.setCollisionFilterPair(index, index, -1, -1, False, client)

    def filter_again(self) -> None:
        """In a renewed world."""
        for link, other, other_link in self._apart:
            if other.id <= self.id:
                bullet.setCollisionFilterPair(self.id, other.id, link, other_link, False, self._client)


def _stand_in(client: int, box: Bounds) -> int:
    sides = list(zip(*box, strict=True))
    half, centre = [(high - low) / 2 for low, high in sides], [(high + low) / 2 for low, high in sides]
    shape = bullet.createCollisionShape(bullet.GEOM_BOX, halfExtents=half, physicsClientId=client)
    index: int = bullet.createMultiBody(0, shape, -1, centre, useMaximalCoordinates=True, physicsClientId=client)
    bullet.setCollisionFilterGroupMask(index, -1, 0, 0, client)
    bullet.changeDynamics(index, -1, activationState=bullet.ACTIVATION_STATE_SLEEP, physicsClientId=client)
    return index
