"""A recording or an imported trace, as the command line's reports show it."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ._command import Error, StrPath, output_of
from ._files import Files, full_path, is_recording
from ._rows import Buffer, Finding, Json, Line, Note, Step, Table, Transfer, table_of

_REPORT_ENDINGS = {".html", ".md", ".txt", ".csv", ".json", ".svg", ".pdf"}


def require_savable(path: StrPath) -> Path:
    target = full_path(path)
    if target.suffix.lower() in _REPORT_ENDINGS:
        raise Error(f"{target.name} would hold a recording: end its name with .pinscope, or use export for a report")
    if not target.parent.is_dir():
        raise Error(f"cannot write {target}: there is no such folder")
    if target.is_file() and target.stat().st_size > 0 and not is_recording(target):
        raise Error(f"{target} exists, and is no recording: choose another name")
    return target


class Run:
    """What `load` and `record` give. `print` it, or end a notebook's cell with it, to see the answer."""

    __module__ = "pinscope"

    def __init__(self) -> None:
        self._files: Files | None = None
        self._part: list[str] = []

    def _open(self, paths: Sequence[Path], part: Sequence[str] = ()) -> None:
        self._files = Files(paths)
        self._part = list(part)

    def _source(self) -> Files:
        if self._files is None:
            raise Error("there is no recording until its `with` block has ended")
        return self._files

    def _report(self, *options: str) -> str:
        with self._source().on_disk() as paths:
            return output_of("report", *options, *self._part, *paths)

    @cached_property
    def report(self) -> Json:
        """All of `pinscope report --format json`."""
        report: Json = json.loads(self._report("--format=json"))
        return report

    @property
    def _recording(self) -> Json:
        return self.report["recording"] or {}

    @property
    def answer(self) -> str | None:
        """Where the time goes, in a sentence or two. None for a lab run."""
        return self._recording.get("answer") or self._recording.get("summary")

    @property
    def bottleneck(self) -> str:
        """One of "transfers", "kernels", "launches", "host" and "unknown"."""
        return str(self._recording.get("bottleneck", "unknown"))

    @property
    def complete(self) -> bool:
        """False if any work is known or feared to be missing. The first notes say why."""
        return bool(self.report["source"]["complete"])

    @cached_property
    def findings(self) -> Table[Finding]:
        """In the order in which to fix them. See `not_evaluated` before you trust an empty one."""
        return table_of(Finding, self.report["findings"])

    @property
    def not_evaluated(self) -> dict[str, str]:
        """The findings that this recording could not be checked for, each with the reason."""
        return {entry["id"]: entry["why"] for entry in self.report["not_evaluated"]}

    @cached_property
    def transfers(self) -> Table[Transfer]:
        return table_of(Transfer, self.report["transfers"])

    @cached_property
    def lines(self) -> Table[Line]:
        """The transfers, by the line that made them."""
        return table_of(Line, self._recording.get("sites", []))

    @cached_property
    def steps(self) -> Table[Step]:
        """Empty if nothing repeats."""
        found = self._recording.get("steps") or {"durations_ns": []}
        return table_of(
            Step,
            (
                {"number": found["first"] + at, "duration_ns": duration, "warm_up": at < found["warm_up"]}
                for at, duration in enumerate(found["durations_ns"])
            ),
        )

    @cached_property
    def buffers(self) -> Table[Buffer] | None:
        """None for a trace with no host addresses, as other profilers' are."""
        found = self._recording.get("buffers")
        return None if found is None else table_of(Buffer, found, site="allocation_site")

    @cached_property
    def notes(self) -> Table[Note]:
        return table_of(Note, self.report["notes"])

    def save(self, path: StrPath) -> None:
        """Keeps the whole recording, for the window and for `load`. It overwrites only another recording."""
        with self._source().on_disk() as paths:
            output_of("python", "save", f"--output={require_savable(path)}", "--", *paths)

    def export(self, path: StrPath) -> None:
        """Writes the whole report, in the format that the name ends with: .html, .md, .txt, .csv, .json or .svg."""
        self._report(f"--output={full_path(path)}")

    @cached_property
    def _text(self) -> str:
        return self._report("--brief").rstrip()

    @cached_property
    def _html(self) -> str:
        page = self._report("--brief", "--format=html")
        style, body = re.findall(r"<style>(.*?)</style>.*?</h1>(.*)</body>", page, re.DOTALL)[0]
        # Nested, so that the page's rules leave the rest of the notebook alone. MathJax would take a $ for a formula.
        return (
            f"<style>div.pinscope {{{style.replace('body {', '& {')}{_IN_A_NOTEBOOK}}}</style>"
            f'<div class="pinscope tex2jax_ignore mathjax_ignore">{body}</div>'
        )

    def __str__(self) -> str:
        return self._text if self._files else repr(self)

    def __repr__(self) -> str:
        if not self._files:
            return "<pinscope.Run, not yet recorded>"
        return f"<pinscope.Run: {self.answer or 'a lab run'}>"

    def _repr_mimebundle_(self, **_options: object) -> dict[str, str] | None:
        return {"text/plain": self._text, "text/html": self._html} if self._files else None


# Notebooks give tables and code the colours of their theme, which may be dark.
_IN_A_NOTEBOOK = """
& { margin: 0; padding: 0.5rem 1rem; }
h2, h3 { margin: 1rem 0 0.4rem !important; }
pre { margin: 0.5rem 0 !important; background: #f3f4f6 !important; }
pre, table, tr { color: inherit !important; }
tr { background: none !important; }
[align="left"] { text-align: left !important; }
"""


def load(path: StrPath, *more: StrPath, range: str | None = None, steps: tuple[int, int] | None = None) -> Run:
    """Opens any file that `pinscope report` reads, and merges several, such as a job's ranks.

    `range` keeps only the time inside NVTX ranges of that name, and `steps` only those steps, counted from 0 with
    both ends. Raises `Error` if a file cannot be read.
    """
    part = [] if range is None else [f"--range={range}"]
    if steps is not None:
        if not isinstance(steps, tuple | list) or len(steps) != 2:
            raise TypeError(f"steps takes the first and the last, as in (100, 110), and not {steps!r}")
        part.append(f"--steps={steps[0]}..{steps[1]}")
    run = Run()
    run._open([full_path(each) for each in (path, *more)], part)
    _ = run.report  # So that a bad file fails here.
    return run
