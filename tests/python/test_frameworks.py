"""Blocks of real frameworks, on a real GPU."""

import importlib.util

import pinscope
import pytest
from conftest import why_no_gpu


def needs(package):
    why = why_no_gpu() or (None if importlib.util.find_spec(package) else f"{package} is not installed")
    return pytest.mark.skipif(why is not None, reason=f"this test needs a GPU and {package}: {why}")


def found(run):
    return [(finding.id, finding.line) for finding in run.findings]


@needs("torch")
def test_pytorch_in_use(python, tmp_path):
    said = python("""
        import torch, pinscope
        weights = torch.randn(4096, 4096, device="cuda")
        batch = torch.randn(2048, 4096)
        early = batch.pin_memory()
        side = torch.cuda.Stream()
        graph, total = torch.cuda.CUDAGraph(), torch.zeros(8, device="cuda")
        (weights @ weights).sum().item()
        with torch.cuda.graph(graph):
            total.copy_(weights[0, :8])
            total += 1
        def train(source):
            for _ in range(30):
                with torch.cuda.stream(side):
                    loss = (source.to("cuda", non_blocking=True) @ weights).sum()
                side.synchronize()
                weights[1].copy_(weights[2])
                graph.replay()
        for name, source in (("pageable", batch), ("pinned", early), ("again", batch)):
            with pinscope.record(private=True) as run:
                train(source)
            run.save(name)
            train(source)
        with pinscope.record() as run:
            for _ in range(600):
                weights @ weights
        run.save("queued")
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            train(batch)
        print(sum(event.count for event in profile.key_averages() if "HtoD" in event.key))
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
            try:
                with pinscope.record():
                    pass
            except pinscope.Error as error:
                print(error)
    """).splitlines()
    runs = {name: pinscope.load(tmp_path / name) for name in ("pageable", "pinned", "again", "queued")}
    assert all(run.complete for run in runs.values()), [run.notes for run in runs.values()]
    for name in ("pageable", "again"):
        assert {line for finding, line in found(runs[name]) if "pageable" in finding} == {14}
        assert len(runs[name].steps) in (29, 30)
    assert {finding for finding, _ in found(runs["pinned"])} <= {"no-overlap"}
    uploads = [(row.host_kind, row.count) for row in runs["pinned"].transfers if row.direction == "h2d"]
    assert uploads == [("pinned", 30)]
    assert runs["queued"].report["kernel_count"] >= 600
    assert said[0] == "30" and "Another profiler is active" in said[1]


@needs("torch")
def test_pytorch_imported_in_the_block_with_a_loader_and_ranges(python, tmp_path):
    python("""
        import pinscope
        with pinscope.record() as run:
            import torch
            for batch in torch.utils.data.DataLoader(torch.ones(640, 1 << 17), batch_size=32, num_workers=2):
                with torch.cuda.nvtx.range("step"):
                    batch.cuda().sum()
        run.save("run")
        print({line.split()[-1] for line in open("/proc/self/maps") if "libcupti" in line}, file=open("cuptis", "w"))
    """)
    run = pinscope.load(tmp_path / "run", range="step")
    assert run.complete and [(row.line, row.count) for row in run.lines] == [(6, 20)]
    assert (tmp_path / "cuptis").read_text().count("libcupti") == 1


@needs("cupy")
def test_cupys_staging_is_found_or_said_to_be_unknown(python, tmp_path):
    python("""
        import cupy, numpy, pinscope
        frame = numpy.ones(8 << 20, numpy.float32)
        float(cupy.ones(8 << 20, numpy.float32).sum())
        for name in ("first", "second"):
            with pinscope.record(private=True) as run:
                for _ in range(40):
                    float(cupy.asarray(frame).sum())
            run.save(name)
    """)
    assert ("hidden-staging", 7) in found(pinscope.load(tmp_path / "first"))
    second = pinscope.load(tmp_path / "second")
    assert second.complete and "hidden-staging" in second.not_evaluated


@needs("jax")
def test_jax_in_use(python, tmp_path):
    python(
        """
        import jax, numpy, pinscope
        step = jax.jit(lambda x: (x * 2).sum())
        frame = numpy.ones(8 << 20, numpy.float32)
        float(step(frame))
        with pinscope.record() as run:
            for _ in range(20):
                float(step(frame))
        run.save("run")
    """,
        XLA_PYTHON_CLIENT_PREALLOCATE="false",
    )
    run = pinscope.load(tmp_path / "run")
    assert run.complete and sum(row.bytes for row in run.lines if row.direction == "h2d" and row.line == 7) == 640 << 20
