"""Writes a timeline as Parquet. pyarrow is handed whole columns, and no object for an event."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as pq

from agentspoor._joins.overlay import MANNER, OWNER
from agentspoor._joins.timeline import Timeline
from agentspoor._model.record import readable
from agentspoor._report.export import COLUMNS

if TYPE_CHECKING:
    from agentspoor._engine.rows import Batch, Column

_TYPES = {
    "time": pa.timestamp("us", "UTC"),
    "time_estimated": pa.bool_(),
    "line": pa.int64(),
    "exit_code": pa.int64(),
}
_SCHEMA = pa.schema([(name, _TYPES.get(name, pa.string())) for name in COLUMNS])
_ROW_GROUP = 16 << 20
# Neither a dictionary nor a least and greatest value helps with texts that all differ.
_VARIED = ("call_id", "text", "input", "diff", "event_id", "command")
_REPEATED = [name for name in COLUMNS if name not in _VARIED]


def _array(column: Column, kind: pa.DataType) -> pa.Array:
    buffers = list(map(pa.py_buffer, column.buffers()))
    stored = pa.large_string() if kind == pa.string() else kind
    return pa.Array.from_buffers(stored, len(column), buffers).cast(kind)


def _lookup(names: tuple[str, ...], rows: list[Any]) -> pa.Table:
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    if "path" in columns:
        columns["path"] = tuple(readable(str(path)) for path in columns["path"])
    return pa.table(columns, pa.schema(map(_SCHEMA.field, names)))


def _tables(timeline: Timeline) -> Iterator[pa.Table]:
    batches = timeline.batches(_ROW_GROUP)
    if not (first := next(batches, None)):
        return
    lookups = {
        "owner": _lookup(OWNER, timeline.owners),
        "manner": _lookup(MANNER, timeline.manners),
    }

    def table(batch: Batch) -> pa.Table:
        columns: dict[str, pa.Array] = {}
        for name, column in batch.items():
            if name in lookups:
                taken = lookups[name].take(_array(column, pa.int64()))
                columns.update(zip(taken.column_names, taken.columns, strict=True))
            else:
                columns[name] = _array(column, _SCHEMA.field(name).type)
        return pa.table(columns, _SCHEMA)

    yield from map(table, chain([first], batches))


def write(timeline: Timeline, out: IO[bytes]) -> None:
    options = {"use_dictionary": _REPEATED, "write_statistics": _REPEATED}
    with pq.ParquetWriter(out, _SCHEMA, compression="zstd", **options) as writer:
        for table in _tables(timeline):
            writer.write_table(table)
