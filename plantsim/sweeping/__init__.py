"""One scenario, run over many settings. `sweep.sweep` is the way in."""
