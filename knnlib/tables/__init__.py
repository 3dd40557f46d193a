"""Tables in and out: files as people really save them, and CSV that is safe to open."""

from knnlib.tables.names import find_column
from knnlib.tables.read import read_table
from knnlib.tables.schema import Schema, schema_of
from knnlib.tables.write import write_csv

__all__ = ["Schema", "find_column", "read_table", "schema_of", "write_csv"]
