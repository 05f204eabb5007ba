"""Steps that are taken without Bullet's solver, while the latest solved step still says what would happen."""

from plantsim.engines.bullet.cruise.cruise import Cruise

__all__ = ["Cruise"]
