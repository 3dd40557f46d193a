"""The finders for large searches. Importing this package loads numba."""
