"""How large a table may be. Each reader checks before it unpacks."""

MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000


def check_size(*, size: int = 0, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for found, limit, unit in (
        (size, MAX_BYTES, "bytes of data"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (cells or rows * columns, MAX_CELLS, "cells"),
    ):
        if found > limit:
            raise ValueError(
                f"it holds {found:,} {unit} and the limit is {limit:,}; save a part of it"
            )
