"""The table of a Parquet file."""

from pathlib import Path
from typing import Any

from kanlp.errors import KanlpError
from kanlp.files.cells import Table, column_table
from kanlp.files.notes import listed, note
from kanlp.files.text import check_unpacked, stem


def read_parquet(data: bytes | None, path: Path, decimal: str | None = None) -> Table:
    """Without `data`, just the headings are read from the file."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise KanlpError(f"{path}: reading Parquet needs pyarrow: pip install 'kanlp[parquet]'.") from None

    def values(column: Any) -> Any:
        if pyarrow.types.is_float32(column.type):  # Widened at once, 0.1 would be 0.10000000149011612.
            column = column.cast(pyarrow.string()).cast(pyarrow.float64())
        elif pyarrow.types.is_binary(column.type):  # Older writers do not mark their text.
            column = column.cast(pyarrow.string())
        return column.to_pylist()

    try:
        with pyarrow.parquet.ParquetFile(path if data is None else pyarrow.BufferReader(data)) as file:
            if data is not None:  # Each cell will take eight bytes at least.
                check_unpacked(8 * file.metadata.num_rows * file.metadata.num_columns, len(data), path)
            table = file.schema_arrow.empty_table() if data is None else file.read(use_threads=False)
        nested = [field.name for field in table.schema if pyarrow.types.is_nested(field.type)]
        # pandas saves the row numbers of a filtered frame under this name.
        kept = [i for i, name in enumerate(table.column_names) if name not in (*nested, "__index_level_0__")]
        columns = [values(table.column(index)) for index in kept]
    except KanlpError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise KanlpError(f"{path}: cannot read this Parquet file ({error}).") from None
    if nested:
        note(f"{path}: passed over the columns of lists or records: {listed(nested)}.")
    names = [table.column_names[index].strip() for index in kept]
    return column_table(str(path), stem(path), names, columns, decimal)
