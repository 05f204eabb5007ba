"""Local processes that run tasks, and outlive one that crashes or hangs. `pool.Workers` is the way in."""
