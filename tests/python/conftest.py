"""Each script runs in a process of its own, on the GPU if there is one and otherwise on the fake driver."""

import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pinscope
import pytest
from pinscope._command import prefix

HERE = Path(__file__).parent


def why_no_gpu():
    try:
        pinscope._recording.require_gpu()
    except pinscope.NoGpuError as error:
        return str(error)
    return None


@pytest.fixture
def fake_gpu():
    folder = Path(os.environ.get("PINSCOPE_FAKE_DRIVER", prefix() / "tests/fake-driver"))
    if not folder.exists():
        pytest.skip("this pinscope has no fake driver beside it")
    libraries = os.pathsep.join(filter(None, [str(folder), os.environ.get("LD_LIBRARY_PATH")]))
    return {"LD_LIBRARY_PATH": libraries, "PINSCOPE_CUPTI": str(folder / "libcuda.so.1"), "FAKE_CUDA": "slow-pageable"}


@pytest.fixture
def no_gpu():
    return {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture(scope="session")
def cache_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def temporary():
    """Short, since multiprocessing and Jupyter put sockets in it."""
    with tempfile.TemporaryDirectory(prefix="100% témp") as folder:
        yield Path(folder)


@pytest.fixture
def environment(request, tmp_path, temporary, cache_folder):
    # Where Python installs a library, so that its lines are not taken for the user's.
    packages = tmp_path / "site-packages"
    packages.mkdir()
    shutil.copy(HERE / "driver.py", packages)
    return {
        **os.environ,
        **(request.getfixturevalue("fake_gpu") if why_no_gpu() else {}),
        "PYTHONPATH": os.pathsep.join([str(packages), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]),
        "XDG_CACHE_HOME": str(cache_folder),
        "TMPDIR": str(temporary),
    }


@pytest.fixture
def python(tmp_path, environment):
    """Runs Python in the test's folder, after writing a script to `name`."""

    def run(script, *words, name="script.py", before=(), status=0, **variables):
        (tmp_path / name).write_text(textwrap.dedent(script).lstrip("\n"))
        result = subprocess.run(
            [*before, sys.executable, *words, name],
            cwd=tmp_path,
            env={**environment, **variables},
            capture_output=True,
            text=True,
            timeout=280,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    return run
