"""`@pytest.mark.pinscope(fail_on=[...])` records a test, and fails it as `pinscope check` would."""

from collections import Counter
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any

import pytest

from ._command import Error, NoGpuError, call, output_of
from ._recording import recording, require_gpu
from ._run import Run

_SKIPPED = "pinscope cannot check this test: "
_DOUBTS = "pinscope's doubts"


@dataclass(frozen=True)
class _Mark:
    fail_on: str
    deep: bool
    allow_incomplete: bool


def _read_mark(
    fail_on: str | Iterable[str] = "all", *, deep: bool = False, allow_incomplete: bool = False
) -> _Mark:
    ids = fail_on if isinstance(fail_on, str) else ",".join(fail_on)
    if not ids:
        raise Error("fail_on is empty, so nothing could fail: name findings, or leave it out for all")
    return _Mark(ids, deep, allow_incomplete)


def _mark_of(item: pytest.Item) -> _Mark | None:
    mark = item.get_closest_marker("pinscope")
    try:
        return _read_mark(*mark.args, **mark.kwargs) if mark else None
    except TypeError:
        raise Error("the mark takes fail_on (a list of findings' ids), deep and allow_incomplete") from None


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("pinscope").addoption(
        "--pinscope-require-gpu", action="store_true", help="fail, and do not skip, a marked test that has no GPU"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "pinscope(fail_on='all', deep=False, allow_incomplete=False): record the test's GPU work, and fail it on "
        "these findings",
    )


# Before the fixtures, which may need a GPU themselves, and after pytest's own skip marks.
def pytest_runtest_setup(item: pytest.Item) -> None:
    try:
        if mark := _mark_of(item):
            # A slip in an id must show on a laptop too.
            output_of("python", "check-ids", f"--for={mark.fail_on}")
            require_gpu()
        return
    except NoGpuError as error:
        problem = _SKIPPED + str(error)
        if not item.config.getoption("pinscope_require_gpu"):
            pytest.skip(problem)
    except Error as error:
        problem = f"@pytest.mark.pinscope: {error}"
    pytest.fail(problem, pytrace=False)


def _objection(item: pytest.Item, mark: _Mark, run: Run) -> str | None:
    lenience = ["--allow-incomplete"] if mark.allow_incomplete else []
    with run._source().on_disk() as paths:
        checked = call("check", "--strict", f"--fail-on={mark.fail_on}", *lenience, *paths)
    said = (checked.stdout + checked.stderr).replace("--allow-incomplete", "allow_incomplete=True").strip()
    if checked.returncode == 0:
        item.add_report_section("call", "pinscope", said)
        doubts = [note.text for note in run.notes if note.id == "pinned-earlier"] if mark.fail_on == "all" else []
        if run.findings:
            others = ", ".join(dict.fromkeys(finding.id for finding in run.findings))
            doubts.append(f"It has findings that were not chosen: {others}.")
        if doubts:
            item.add_report_section("call", _DOUBTS, " ".join(doubts))
        return None
    return said if checked.returncode == 1 else f"pinscope could not check this test.\n{said}"


# Round the test alone, so that its fixtures' work is not held against it. The older kind of wrapper, since every
# pytest in the environment loads this file.
@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    mark = _mark_of(item)
    if mark is None:
        yield
        return
    with recording([f"--for={mark.fail_on}", *(["--deep"] if mark.deep else [])]) as run:
        outcome = yield
    if outcome.excinfo is None and (objection := _objection(item, mark, run)):
        failure = pytest.fail.Exception(objection, pytrace=False)
        if not hasattr(outcome, "force_exception"):
            raise failure
        outcome.force_exception(failure)


# pytest shows the reasons for skips, and the output of tests that pass, only when it is asked to.
def pytest_terminal_summary(terminalreporter: Any) -> None:
    for report in terminalreporter.stats.get("passed", []):
        for title, text in report.sections:
            if _DOUBTS in title:
                terminalreporter.write_line(f"pinscope: {report.nodeid} passed. {text}", yellow=True)
    skips = terminalreporter.stats.get("skipped", [])
    reasons = (report.longrepr[-1] for report in skips if isinstance(report.longrepr, tuple))
    for why, count in Counter(reason.partition(_SKIPPED)[2] for reason in reasons if _SKIPPED in reason).items():
        terminalreporter.write_line(f"pinscope skipped {count} test{'s' if count > 1 else ''}: {why}", yellow=True)
