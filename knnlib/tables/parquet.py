"""Parquet files, whose numbers and dates need no guessing."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from knnlib.tables import limits
from knnlib.tables.grid import MANY_ROWS, TEXT, Grid, text_bytes, tidy, trimmed
from knnlib.tables.limits import check_size
from knnlib.tables.messages import shown
from knnlib.tables.names import unique_names


def read_parquet(data: bytes) -> Grid:
    try:
        table = _unpack(data)
        if not len(table):
            raise ValueError("it is empty")
        table = table.drop_columns([n for n in table.column_names if "__index_level_" in n])
        names = unique_names(map(tidy, table.column_names))
        cells = pa.table(list(map(_column, table.columns)), names)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"the Parquet file cannot be read ({shown(error)})") from None
    if not cells.num_columns:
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
    packed = _to_keep_packed(data, about, size) if about.num_rows >= MANY_ROWS else columns
    table = pq.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=packed).read()
    for chunk in (chunk for column in table.columns for chunk in column.chunks):
        if pa.types.is_dictionary(chunk.type):
            size += pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
    check_size(size=size)
    return table


def _to_keep_packed(data: bytes, about: pq.FileMetaData, size: int) -> Sequence[int]:
    """The text columns, less those of many short words, which are slow to pack and safe not to."""
    columns = range(about.num_columns)
    texts = [n for n in columns if about.schema.column(n).physical_type == "BYTE_ARRAY"]
    file = pq.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=texts)
    most, varied = dict.fromkeys(texts, 0), set(texts)
    for group in range(about.num_row_groups):
        rows = about.row_group(group).num_rows
        for n in list(varied) if rows else []:
            # A group's first row comes with all the words that the group may repeat.
            first = next(file.reader.iter_batches(1, [group], [n], use_threads=False)).column(0)
            if pa.types.is_dictionary(first.type) and len(first.dictionary) > min(rows // 2, 1000):
                most[n] += rows * pc.max(pc.binary_length(first.dictionary)).as_py()
            else:
                varied.remove(n)
    fits = size + sum(most[n] for n in varied) <= limits.MAX_BYTES // 2
    return [n for n in texts if not (fits and n in varied)]


def _column(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Dates, floats or tidy text."""
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False)
    if pa.types.is_integer(kind) or pa.types.is_float64(kind):
        numbers = column.cast(pa.float64(), safe=False)
        values = numbers.to_numpy()
        if not (np.fmax.reduce(values) >= 2**53 or np.fmin.reduce(values) <= -(2**53)):
            return numbers
    if pa.types.is_decimal(kind) or pa.types.is_floating(kind):
        # By way of text, so that 0.1 in 32 bits is still 0.1.
        numbers = column.cast(TEXT).cast(pa.float64())
        if not np.isinf(numbers.to_numpy()).any():
            return numbers
    return pa.chunked_array(map(_text, column.chunks), TEXT)


def _text(cells: pa.Array) -> pa.Array:
    if not pa.types.is_dictionary(cells.type):
        cells = cells.cast(TEXT)
        if text_bytes(cells).min(initial=0) >= 0:  # ASCII
            return trimmed(pa.chunked_array([cells])).chunk(0)
        cells = cells.dictionary_encode()
    words = cells.dictionary.cast(TEXT)
    if not pc.all(pc.string_is_ascii(words), min_count=0).as_py():
        words = pa.array(map(tidy, words.to_pylist()), TEXT)
    return pc.utf8_trim_whitespace(words).take(cells.indices)
