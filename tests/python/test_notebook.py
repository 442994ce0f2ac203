"""In a real Jupyter kernel."""

import sys

import pinscope
import pytest
from jupyter_client import KernelManager


@pytest.fixture
def notebook(tmp_path, temporary, environment):
    managers = []

    def start(**variables):
        manager = KernelManager(transport="ipc", ip=str(temporary / "k"))
        managers.append(manager)
        manager.kernel_spec.argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        manager.start_kernel(env={**environment, "IPYTHONDIR": str(tmp_path), **variables}, cwd=str(tmp_path))
        client = manager.blocking_client()
        client.start_channels()
        client.wait_for_ready(timeout=120)

        def run(cell):
            outputs = {}

            def keep(message):
                outputs.setdefault(message["msg_type"], []).append(message["content"])

            outputs["status"] = [client.execute_interactive(cell, output_hook=keep, timeout=200)["content"]["status"]]
            return outputs

        assert run("%load_ext pinscope\nfrom driver import *")["status"] == ["ok"]
        return run

    yield start
    for manager in managers:
        manager.shutdown_kernel(now=True)


def test_a_cell_shows_its_answer_findings_and_path_with_its_own_lines(notebook, tmp_path):
    run = notebook()
    run("def send():\n    upload_often(pageable)  # <b>größe</b>")
    outputs = run("%%pinscope -o 'a b.pinscope' kept\n\nsize = 16 * MIB\nupload_often(pageable, size)\nsize")
    [shown] = [output["data"] for output in outputs["display_data"]]
    for form in ("text/plain", "text/html"):
        assert "pageable-transfer at In[3]:4" in shown[form] and "upload_often(pageable, size)" in shown[form]
    assert pinscope.load(tmp_path / "a b.pinscope").answer in shown["text/html"]
    assert "<svg" in shown["text/html"] and "GPU memory" in shown["text/html"]
    assert outputs["execute_result"][0]["data"]["text/plain"] == str(16 << 20)
    assert run("size >> 20, kept.findings[0].line")["execute_result"][0]["data"]["text/plain"] == "(16, 4)"

    shown = run("%%pinscope\nsend()")["display_data"][0]["data"]["text/html"]
    assert "pageable-transfer at In[2]:2" in shown and "&lt;b&gt;größe" in shown


def test_a_clean_cell_shows_its_path_and_a_failed_one_its_recording(notebook):
    run = notebook()
    outputs = run("%%pinscope\nupload_often(pinned)\n1 / 0")
    assert outputs["status"] == ["error"] and outputs["error"][0]["ename"] == "ZeroDivisionError"
    shown = outputs["display_data"][0]["data"]
    assert "No findings" in shown["text/plain"] and "The data path" in shown["text/html"]


def test_a_cell_that_cannot_be_recorded_is_not_run(notebook, no_gpu):
    run = notebook(**no_gpu)
    for line, cause in (("", "cannot be recorded"), ("--deeper", "--deeper"), ("a.b", "variable's name")):
        outputs = run(f"%%pinscope {line}\nprint('it ' + 'ran')")
        assert outputs["status"] == ["error"] and cause in str(outputs) and "it ran" not in str(outputs)
