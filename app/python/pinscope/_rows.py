"""The rows of the JSON report's tables, as flat records. Times are in nanoseconds, and None means unknown."""

import html
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Generic, TypeVar

Json = dict[str, Any]


@dataclass(frozen=True)
class Finding:
    """Something that loses time or spoils a result, with its line and its fix."""

    id: str
    file: str | None
    line: int | None
    saving_ns: int | None
    """What the whole run would gain; at most that, if `saving_kind` is "upper-bound"."""
    saving_kind: str | None
    saving_per_step_ns: int | None = field(repr=False)
    source: str | None
    """The text of its line."""
    summary: str
    evidence: list[str] = field(repr=False)
    fix: str | None = field(repr=False)
    code: str | None = field(repr=False)
    """The fix, as source code."""
    lesson: str = field(repr=False)


@dataclass(frozen=True)
class Transfer:
    """All copies of one direction ("h2d", "d2h", ...) and one kind of host memory ("pageable", "pinned", ...)."""

    direction: str
    host_kind: str
    count: int
    bytes: int | None
    duration_ns: int | None


@dataclass(frozen=True)
class Line:
    """Those of the transfers that one line made."""

    file: str | None
    line: int | None
    direction: str
    host_kind: str
    count: int
    bytes: int | None
    duration_ns: int | None
    held_ns: int | None
    """How long they held their thread."""


@dataclass(frozen=True)
class Step:
    """One turn of the program's loop."""

    number: int
    duration_ns: int
    warm_up: bool


@dataclass(frozen=True)
class Buffer:
    """A host buffer. `file` and `line` say where it was pinned, if that was seen."""

    number: int
    kind: str
    flavour: str | None
    bytes: int
    file: str | None
    line: int | None
    copies: int
    launches: int | None
    uploaded_bytes: int
    downloaded_bytes: int


@dataclass(frozen=True)
class Note:
    """What was lost, or is worth knowing and is no finding."""

    id: str
    file: str | None
    line: int | None
    text: str


Row = TypeVar("Row", Finding, Transfer, Line, Step, Buffer, Note)


class Table(list[Row], Generic[Row]):
    """A list of rows, which `pandas.DataFrame` takes as it is."""

    columns: tuple[str, ...] = ()

    def _repr_html_(self) -> str | None:
        if not self:
            return None
        shown = [column.name for column in fields(self[0]) if column.repr]
        most = 30
        lines = [_html_row("th", shown)]
        lines += [_html_row("td", (getattr(row, name) for name in shown)) for row in self[:most]]
        rest = f"<p>and {len(self) - most} more</p>" if len(self) > most else ""
        return f'<div class="tex2jax_ignore mathjax_ignore"><table>{"".join(lines)}</table>{rest}</div>'


def _html_row(tag: str, values: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{html.escape(str(value))}</{tag}>" for value in values) + "</tr>"


def table_of(kind: type[Row], entries: Iterable[Json], site: str = "site") -> Table[Row]:
    """The key `site` becomes the columns `file` and `line`."""
    table: Table[Row] = Table()
    table.columns = tuple(column.name for column in fields(kind))
    for entry in entries:
        flat: Json = {"file": None, "line": None, **entry, **(entry.get(site) or {})}
        table.append(kind(**{name: flat[name] for name in table.columns}))
    return table
