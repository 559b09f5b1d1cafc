import pytest

from shelftalk.catalog.formats import FileOptions, read_file


@pytest.fixture(scope="session")
def table_of(tmp_path_factory):
    """Gives the table that is read from a file with this content."""
    folder = tmp_path_factory.mktemp("formats")

    def read(content, name="data.csv", **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, FileOptions(**options))

    return read
