"""Scenarios: a plant, a controller, faults, and what must hold."""

from plantsim.scenarios.finding import find_scenarios
from plantsim.scenarios.loading import load_scenario
from plantsim.scenarios.run import run_scenario
from plantsim.scenarios.scenario import Scenario
from plantsim.scenarios.verdict import Verdict

__all__ = ["Scenario", "Verdict", "find_scenarios", "load_scenario", "run_scenario"]
