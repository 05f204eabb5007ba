"""The controller side of the bridge."""
