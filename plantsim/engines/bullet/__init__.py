"""The default physics engine. Only this package imports `pybullet`."""
