"""The second physics engine. Only this package imports MuJoCo."""
