"""Parquet files, whose numbers and dates need no guessing."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from knnlib.tables.grid import TEXT, Grid, tidy
from knnlib.tables.limits import check_size
from knnlib.tables.messages import shown
from knnlib.tables.names import unique_names


def read_parquet(data: bytes) -> Grid:
    try:
        table = _unpack(data)
        table = table.drop_columns([n for n in table.column_names if "__index_level_" in n])
        names = unique_names(map(tidy, table.column_names))
        cells = pa.table(list(map(_column, table.columns)), names)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"the Parquet file cannot be read ({shown(error)})") from None
    if not len(cells):
        raise ValueError("it is empty")
    return Grid(cells, np.arange(1, len(cells) + 1), "row")


def _unpack(data: bytes) -> pa.Table:
    about = pq.read_metadata(pa.BufferReader(data))
    groups = list(map(about.row_group, range(about.num_row_groups)))
    size = sum(group.total_byte_size for group in groups)
    check_size(size=size, rows=about.num_rows, columns=about.num_columns)
    for field in about.schema.to_arrow_schema():
        if pa.types.is_nested(field.type):
            raise ValueError(
                f"column {shown(field.name)} holds lists or records, not single values"
            )
    columns = range(about.num_columns)
    encodings = {name for group in groups for n in columns for name in group.column(n).encodings}
    # A long text that is stored once may fill every row, so measure it before it is copied.
    # Arrow cannot keep delta-coded text packed, so that is unpacked a little at a time.
    if encodings & {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}:
        file = pq.ParquetFile(pa.BufferReader(data))
        batches, size = [], 0
        for batch in file.iter_batches(1024):
            check_size(size=(size := size + batch.nbytes))
            batches.append(batch)
        return pa.Table.from_batches(batches, file.schema_arrow).combine_chunks()
    table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=columns).read()
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        if pa.types.is_dictionary(chunk.type):
            size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    check_size(size=size)
    return table


def _column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Dates, floats or tidy text."""
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_integer(kind) or pa.types.is_float64(kind):
        numbers = column.cast(pa.float64(), safe=False)
        if not (abs(numbers.to_numpy()) >= 2**53).any():
            return numbers
    if pa.types.is_decimal(kind) or pa.types.is_floating(kind):
        # By way of text, so that 0.1 in 32 bits is still 0.1.
        numbers = column.cast(TEXT).cast(pa.float64())
        if not np.isinf(numbers.to_numpy()).any():
            return numbers
    return pa.chunked_array(map(_text, column.chunks), TEXT)


def _text(cells: pa.Array) -> pa.Array:
    if not pa.types.is_dictionary(cells.type):
        cells = cells.cast(TEXT).dictionary_encode()
    words = cells.dictionary.cast(TEXT)
    if not pc.all(pc.string_is_ascii(words), min_count=0).as_py():
        words = pa.array(map(tidy, words.to_pylist()), TEXT)
    return pc.utf8_trim_whitespace(words).take(cells.indices)
