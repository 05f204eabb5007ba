"""An emulated CNC that works from signals alone."""
