"""The rates of a table that has no time column."""

from dataclasses import replace

import numpy as np

from study.formats.source import (
    Overrides,
    check_rate,
    override_of,
)
from study.formats.table_columns import Rows, TableColumn
from study.formats.vest import vest_column


def paced_by_rows(
    columns: list[TableColumn], rows: Rows, overrides: Overrides
) -> list[TableColumn]:
    """With no time column, a rate is the user's, or the one that the vest is known to have."""
    rates_hz = {}
    for column in columns:
        vest, key = vest_column(column.label), column.series.key
        wishes = (override_of(name, overrides).rate_hz for name in (key, ""))
        own_hz, common_hz = (None, None) if column.series.channel == "rr" else wishes
        stated = (own_hz, vest and vest.rate_hz, common_hz)
        if (rate_hz := next((rate for rate in stated if rate is not None), None)) is not None:
            check_rate(rate_hz, f'"{key}"')
            rates_hz[column.index] = rate_hz
    row_hz = max(rates_hz.values(), default=0.0)
    repeated = _slow_columns_repeat(rows, rates_hz)
    paced = []
    for column in columns:
        rate_hz = places_per_s = rates_hz.get(column.index)
        filled = np.flatnonzero(rows.cells[column.index].notna())
        # A slow column has a value in every so many rows, or in every row until it runs out.
        if rate_hz and len(filled) > 1 and np.median(np.diff(filled)) > 1:
            places_per_s = row_hz
        elif rate_hz and repeated:
            rate_hz = places_per_s = row_hz
        if column.series.channel == "rr":
            rate_hz = None
        column = replace(column, series=replace(column.series, rate_hz=rate_hz))
        paced.append(replace(column, places_per_s=places_per_s))
    return paced


def _slow_columns_repeat(rows: Rows, rates_hz: dict[int, float]) -> bool:
    """Whether each of their values fills the rows until the next one."""
    verdicts = []
    for index, rate_hz in rates_hz.items():
        stride, cells = int(max(rates_hz.values()) / rate_hz), rows.cells[index]
        changes = np.flatnonzero(cells.ne(cells.shift()))[1:]
        if stride > 1 and len(changes) > 1:
            verdicts.append(not cells.hasnans and np.diff(changes).min() >= stride)
    return bool(verdicts) and all(verdicts)
