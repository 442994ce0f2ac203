import json
import pickle
import shutil
import subprocess
from pathlib import Path

import pandas
import pinscope
import pytest
from pinscope._command import program

TESTS = Path(__file__).parent.parent
DENOISE = TESTS.parent / "docs/examples/denoise-1.pinscope"


def test_it_gives_what_the_report_does():
    run = pinscope.load(DENOISE)
    report = json.loads(subprocess.check_output([program(), "report", DENOISE, "--format", "json"]))
    assert run.report == report
    assert [(it.id, it.file, it.line, it.saving_ns) for it in run.findings] == [
        (it["id"], it["site"]["file"], it["site"]["line"], it["saving_ns"]) for it in report["findings"]
    ]
    assert run.findings[0].id == "hidden-staging"
    assert pinscope.Transfer("d2h", "pageable", 80, 2654208000, 417423836) in run.transfers
    assert (run.bottleneck, run.complete) == ("transfers", True)
    assert run.answer.startswith("A step takes")
    assert "early-read" in run.not_evaluated


def test_pandas_takes_the_tables_as_they_are():
    run = pinscope.load(str(DENOISE))
    for table in (run.findings, run.transfers, run.lines, run.steps, run.buffers, run.notes):
        frame = pandas.DataFrame(table)
        assert (tuple(frame.columns), len(frame)) == (table.columns, len(table))
    steps = pandas.DataFrame(run.steps)
    summary = run.report["recording"]["steps"]
    assert (len(steps), steps.warm_up.sum()) == (summary["count"], summary["warm_up"])
    assert steps[~steps.warm_up].duration_ns.mean() == pytest.approx(summary["mean_ns"], abs=1)
    assert pandas.DataFrame(run.lines).groupby("line").bytes.sum()[19] == 2654208000


def test_steps_narrow_it():
    assert [step.number for step in pinscope.load(DENOISE, steps=(10, 19)).steps] == list(range(10, 20))
    with pytest.raises(pinscope.Error, match="range"):
        pinscope.load(DENOISE, range="absent")
    with pytest.raises(TypeError, match="first and the last"):
        pinscope.load(DENOISE, steps=range(10, 20))


def test_what_an_import_cannot_show_is_none(tmp_path):
    run = pinscope.load(TESTS / "import/fixtures/kineto.json")
    assert run.transfers and run.buffers is None
    with pytest.raises(pinscope.Error, match="only a run from one"):
        run.save(tmp_path / "copy.pinscope")


def test_real_blocks_are_judged_by_what_they_saw():
    blocks = {path.stem: pinscope.load(path) for path in (TESTS / "recordings/blocks").iterdir()}
    found = {name: {finding.id for finding in run.findings} for name, run in blocks.items()}
    assert (found["torch-pageable"], found["torch-pinned-before"]) == ({"async-but-pageable"}, {"no-overlap"})
    assert "hidden-staging" in found["cupy-first"] - found["cupy-again"]
    assert "pinned before the block" in blocks["cupy-again"].not_evaluated["hidden-staging"]
    assert "asarray()" in blocks["cupy-again"].answer and "not the" not in blocks["cupy-again"].answer


def test_a_lab_run_opens_too():
    run = pinscope.load(TESTS / "released/lab-h100.pinscope")
    assert run.report["lab"] and run.answer is None and not run.steps


def test_a_bad_file_names_its_cause(tmp_path):
    with pytest.raises(pinscope.Error, match="No such file"):
        pinscope.load(tmp_path / "absent")
    (tmp_path / "empty").touch()
    with pytest.raises(pinscope.Error, match="empty"):
        pinscope.load(tmp_path / "empty")


def test_a_name_is_only_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pinscope.load(DENOISE).save("--all [a,b] 100%")
    run = pinscope.load("--all [a,b] 100%")
    monkeypatch.chdir("/")
    assert "hidden-staging at denoise.py:19" in str(run)


def test_saving_overwrites_only_a_recording(tmp_path):
    run = pinscope.load(DENOISE)
    (tmp_path / "model.pt").write_bytes(b"\x80weights")
    for name, cause in (("model.pt", "is no recording"), ("new.html", "use export"), ("a/b", "no such folder")):
        with pytest.raises(pinscope.Error, match=cause):
            run.save(tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"\x80weights"]
    for _ in range(2):
        run.save(tmp_path / "again")


def test_a_run_stays_what_was_loaded(tmp_path):
    recording = Path(shutil.copy(DENOISE, tmp_path))
    trace = Path(shutil.copy(TESTS / "import/fixtures/kineto.json", tmp_path))
    run, imported = pinscope.load(recording), pinscope.load(trace)
    recording.write_bytes(b"PINSCOPE")
    trace.write_text("{}")
    assert run.answer in str(pickle.loads(pickle.dumps(run)))
    run.save(tmp_path / "kept")
    assert (tmp_path / "kept").read_bytes() == DENOISE.read_bytes()
    with pytest.raises(pinscope.Error, match="has changed since"):
        str(imported)
    with pytest.raises(pinscope.Error, match=f"{recording}: it is cut off"):
        pinscope.load(recording)


def test_export_goes_by_the_ending(tmp_path):
    pinscope.load(DENOISE).export(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().startswith("<!DOCTYPE html>")


def test_its_display_keeps_its_style_to_itself():
    shown = pinscope.load(DENOISE)._repr_mimebundle_()["text/html"]
    style = shown.partition("</style>")[0]
    assert style.startswith("<style>div.pinscope {") and "body" not in style.replace("tbody", "")
    assert "<svg" in shown and "cp.asarray(frames" in shown


def test_a_tables_text_stays_text():
    shown = pinscope.Table([pinscope.Note("a", "<b>.py", 1, "<script>")])._repr_html_()
    assert "&lt;script&gt;" in shown and "<b>" not in shown


def test_the_version_is_the_command_lines():
    assert subprocess.check_output([program(), "--version"], text=True) == f"pinscope {pinscope.__version__}\n"
