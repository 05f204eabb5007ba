import math

import numpy as np
import pytest

from cnc_bridge import BridgeError
from cnc_bridge.signals import SignalTable


@pytest.fixture
def table(tiny_plant):
    return SignalTable(tiny_plant.inputs, tiny_plant.outputs, tiny_plant.aliases)


@pytest.mark.parametrize(
    ("name", "given", "signal", "value"),
    [
        ("X_CMD", 1000, "x.setpoint", 1000.0),
        ("x.setpoint", -1000.0, "x.setpoint", -1000.0),
        ("x.setpoint", np.float64(0.5), "x.setpoint", 0.5),
        ("horn.on", 1, "horn.on", True),
        ("horn.on", np.False_, "horn.on", False),
        ("tool.number", 3, "tool.number", 3),
    ],
)
def test_a_value_takes_its_signals_name_and_type(table, name, given, signal, value):
    checked = table.check_inputs({name: given})
    assert checked == {signal: value}
    assert type(checked[signal]) is type(value)


@pytest.mark.parametrize(
    ("changes", "code", "text"),
    [
        ({"x.setpiont": 1}, "unknown_signal", "did you mean 'x.setpoint'"),
        ({"x.position": 1}, "read_only", "is an output"),
        ({"X_ACT": 1}, "read_only", "'X_ACT'"),
        ({7: 1}, "bad_message", "must be a string"),
        ({"x.setpoint": True}, "bad_value", "finite number"),
        ({"x.setpoint": math.nan}, "bad_value", "not nan"),
        ({"x.setpoint": -math.inf}, "bad_value", "not -inf"),
        ({"x.setpoint": 10**400}, "bad_value", "finite number"),
        ({"x.setpoint": "1"}, "bad_value", "not '1'"),
        ({"x.setpoint": None}, "bad_value", "not None"),
        ({"horn.on": 2}, "bad_value", "0 or 1"),
        ({"horn.on": 1.0}, "bad_value", "0 or 1"),
        ({"tool.number": 1.5}, "bad_value", "whole number"),
        ({"tool.number": True}, "bad_value", "whole number"),
        ({"x.setpoint": 1000.5}, "out_of_range", "at most 1000 mm"),
        ({"tool.number": -1}, "out_of_range", "at least 0, not -1"),
        ({"x.setpoint": 1, "X_CMD": 2}, "bad_value", "two different values"),
    ],
)
def test_refusals(table, changes, code, text):
    with pytest.raises(BridgeError, match=text) as refusal:
        table.check_inputs(changes)
    assert refusal.value.code == code
