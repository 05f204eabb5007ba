"""A LinuxCNC configuration for a plant: what goes where, and the text of each file."""
