"""LinuxCNC as the controller. It all runs under the system's Python, with only the standard library and msgpack."""
