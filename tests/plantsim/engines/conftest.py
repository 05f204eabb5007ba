import numpy as np
import pytest


@pytest.fixture
def both(plant):
    """Runs an experiment that returns numbers: solved in full, then with at least that share of its steps skipped."""

    def run(nodes, devices, experiment, skipped=0.15, more=""):
        benches = [plant(nodes, devices, f"shortcuts: {on}\n{more}") for on in ("false", "true")]
        results = [np.array(experiment(bench)) for bench in benches]
        shares = [bench.rig.engine.skipped_steps / bench.rig.steps for bench in benches]
        assert shares[0] == 0 and shares[1] >= skipped
        assert [bench.alarms for bench in benches] == [[], []]
        return results

    return run
