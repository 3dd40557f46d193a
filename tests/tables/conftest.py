import pytest

from knnlib.tables import read_table


@pytest.fixture
def read(tmp_path):
    """Save text or bytes, and read them back as a table."""

    def save_and_read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **options)

    return save_and_read


@pytest.fixture
def refusal(read):
    """The one line with which a file is refused."""

    def message(content, **options):
        with pytest.raises(ValueError, match=r"\A[^\n\r\x1b]+\Z") as caught:
            read(content, **options)
        return str(caught.value)

    return message
