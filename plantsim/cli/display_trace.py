"""What `plantsim check` prints of a trace."""

from typing import Any

from plantsim.cli.console import line, short_table


def show_trace(found: dict[str, Any]) -> None:
    gaps = f"; {found['gaps']} gaps, the longest of {found['longest_step_s']:g} s" if found["gaps"] else ""
    line(
        f"Trace of {found['rows']:,} rows over {found['duration_s']:g} s, by the column {found['time_column']!r}; "
        f"mostly {found['step_s']:g} s apart{gaps}"
    )
    rows = [
        (
            *(column[key] for key in ("name", "unit", "type")),
            *("" if column[key] is None else f"{column[key]:.7g}" for key in ("values", "min", "max")),
        )
        for column in found["columns"]
    ]
    short_table(("Column", "Unit", "Type", "Values", "Least", "Most"), rows, 60, left=3)
