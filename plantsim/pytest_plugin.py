"""The fixture `plantsim_scenario`. Every pytest session loads this, so plantsim itself is imported on first use."""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from plantsim.scenarios import Verdict


@pytest.fixture
def plantsim_scenario(request: pytest.FixtureRequest) -> Callable[..., "Verdict"]:
    """Runs a scenario, given by its file or by its keys, and fails the test unless it passes. Returns its verdict.

    Paths start at the test's own folder. `controller` may be a function or a generator function.
    """

    def run(
        file: str | PathLike[str] | None = None,
        /,
        *,
        overrides: Mapping[str, Any] | None = None,
        out: str | PathLike[str] | None = None,
        allow_commands: bool = False,
        **keys: Any,
    ) -> "Verdict":
        __tracebackhide__ = True
        from cnc_bridge.errors import InputError
        from plantsim.scenarios.loading import examined
        from plantsim.scenarios.run import run_scenario

        controller = keys.pop("controller") if callable(keys.get("controller")) else None
        if file is not None and keys:
            raise TypeError(f"a scenario from a file takes no {next(iter(keys))!r}; give 'overrides'")
        if controller:
            keys["controller"] = {key: keys.pop(key) for key in ("job", "stock") if key in keys} or "none"
        source = {"name": request.node.name[:200], **keys} if file is None else request.path.parent / file
        try:
            with examined(source, overrides, str(request.path)) as (scenario, _):
                pass
        except InputError as error:
            raise error.with_traceback(None) from None
        verdict = run_scenario(scenario, controller=controller, out=out, allow_commands=allow_commands)
        if not verdict.passed:
            raise AssertionError(str(verdict))
        return verdict

    return run
