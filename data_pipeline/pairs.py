"""The harvested record, and its Parquet file."""

from dataclasses import dataclass, fields

import pyarrow as pa
import pyarrow.parquet as pq

FORMAT_VERSION = 1
METADATA = {b"typomine_format": b"%d" % FORMAT_VERSION}  # of every Parquet file of a harvest


@dataclass(slots=True)
class Pair:
    wrong: str  # as written; empty for a missing word
    right: str  # empty for an extra word
    kind: str
    span: str
    before: str  # the paragraph, with its comment markers and line breaks
    offset: int  # of `wrong` in `before`, in characters
    after: str  # `before` with this fix alone
    repository: str
    commit: str
    path: str
    silent: bool  # the message does not mention typos
    commit_fixes: int = 0  # distinct fixes in the commit
    copies: int = 0  # duplicates merged into this row


_TYPES: dict[object, pa.DataType] = {str: pa.string(), int: pa.int32(), bool: pa.bool_()}
SCHEMA = pa.schema([(field.name, _TYPES[field.type]) for field in fields(Pair)], metadata=METADATA)


def table_of(pairs: list[Pair]) -> pa.Table:
    return pa.table({name: [getattr(pair, name) for pair in pairs] for name in SCHEMA.names}, schema=SCHEMA)


def as_parquet(table: pa.Table) -> bytes:
    """The content of one file of a harvest."""
    file = pa.BufferOutputStream()
    pq.write_table(table.replace_schema_metadata(METADATA), file, compression="zstd")
    return bytes(file.getvalue())
