import pinscope
from pinscope._command import program


def copies(run):
    return {(row.line, row.host_kind): row.count for row in run.lines}


def test_a_block_holds_its_own_work_when_cuda_is_in_use_and_again(python, tmp_path, temporary):
    python("""
        import pinscope
        from driver import *
        device, host = on_device(MIB), pageable(MIB)
        upload(device, host, MIB)
        with pinscope.record(calibrate=False) as first:
            upload(device, host, MIB)
        upload(device, host, MIB)
        with pinscope.record(calibrate=False) as second:
            for _ in range(2):
                upload(device, host, MIB)
        upload(device, host, MIB)
        first.save("first.pinscope")
        second.save("second.pinscope")
    """)
    first, second = (pinscope.load(tmp_path / f"{name}.pinscope") for name in ("first", "second"))
    assert (copies(first), copies(second)) == ({(6, "pageable"): 1}, {(10, "pageable"): 2})
    assert first.complete and second.complete
    assert second.report["recording"]["capture"] == "block"
    assert not list(temporary.iterdir())


def test_a_block_may_start_cuda_and_names_the_line(python, tmp_path):
    said = python("""
        import pinscope
        from driver import *
        with pinscope.record() as run:
            upload_often(pageable)
        print(run)
        run.save("run.pinscope")
    """)
    [finding] = pinscope.load(tmp_path / "run.pinscope").findings
    assert (finding.id, finding.line, finding.source.strip()) == ("pageable-transfer", 4, "upload_often(pageable)")
    assert "pageable-transfer at script.py:4" in said


def test_memory_that_was_pinned_before_is_not_accused(python, tmp_path):
    python("""
        import pinscope
        from driver import *
        device, used, unused, freed = on_device(16 * MIB), pinned(64 * MIB), pinned(64 * MIB), pinned(MIB)
        for name in ("plain", "deep", "light"):
            with pinscope.record(deep=name == "deep", light=name == "light", calibrate=False) as run:
                for _ in range(20):
                    upload(device, used, 16 * MIB)
                cuda().cuMemFreeHost(freed)
            freed = pinned(MIB)
            run.save(name)
    """)
    for name in ("plain", "deep", "light"):
        run = pinscope.load(tmp_path / name)
        assert not run.findings, name
        assert copies(run) == {(7, "unknown" if name == "light" else "pinned"): 20}
        assert {"pinned-unused", "pinned-oversize", "hidden-staging"} <= set(run.not_evaluated)
        assert name == "light" or "pinned-earlier" in [note.id for note in run.notes]


def test_an_exception_leaves_the_recording(python):
    said = python("""
        import os, signal, time, pinscope
        from driver import *
        os.setpgrp()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for leave in (lambda: 1 / 0, lambda: os.killpg(0, signal.SIGINT) or time.sleep(60)):
            try:
                with pinscope.record(calibrate=False) as run:
                    upload_often(pageable, MIB, 3)
                    leave()
            except BaseException as error:
                print(type(error).__name__, run.transfers[0].count, run.complete)
    """)
    assert said.split() == ["ZeroDivisionError", "3", "True", "KeyboardInterrupt", "3", "True"]


REFUSED = """
    import pinscope
    try:
        with pinscope.record():
            print("ran")
    except pinscope.Error as error:
        print(type(error).__name__, error)
"""


def test_it_says_when_another_profiler_holds_cupti(python, fake_gpu):
    said = python(REFUSED, **{**fake_gpu, "FAKE_CUDA": "other-profiler"})
    assert said.startswith("Error") and "Another profiler is active" in said
    assert python(REFUSED, CUDA_INJECTION64_PATH="/absent.so").startswith("Error another profiler has set")
    said = python(REFUSED, before=[program(), "record", "--no-calibrate", "--"])
    assert said.startswith("Error `pinscope record` is recording")


def test_with_no_gpu_the_block_does_not_run(python, no_gpu):
    assert python(REFUSED, **no_gpu).startswith("NoGpuError")


def test_misuse_is_refused_and_spoils_nothing(python):
    said = python("""
        import pinscope
        from driver import *
        def refusal(action):
            try:
                action()
            except pinscope.Error as error:
                print(error)
        refusal(pinscope.record(deep=True, light=True).__enter__)
        with pinscope.record(calibrate=False) as run:
            refusal(pinscope.record().__enter__)
            refusal(lambda: run.findings)
            upload_often(pageable, MIB, 3)
        print(run.transfers[0].count, run.complete)
    """).splitlines()
    assert ("cannot also be deep" in said[0], "cannot nest" in said[1], "until" in said[2]) == (True, True, True)
    assert said[3] == "3 True"


def test_a_forked_worker_may_outlive_the_block(python):
    said = python("""
        import multiprocessing, time, pinscope
        from driver import *
        with pinscope.record(calibrate=False) as run:
            multiprocessing.get_context("fork").Process(target=time.sleep, args=[600], daemon=True).start()
            upload_often(pageable, MIB, 3)
        print(run.transfers[0].count, run.complete)
    """)
    assert said == "3 True\n"


def test_many_blocks_use_nothing_up(python):
    said = python("""
        import ctypes, os, time, pinscope
        from driver import *
        def in_use():
            libc, key, free_keys = ctypes.CDLL(None), ctypes.c_uint(), []
            while libc.pthread_key_create(ctypes.byref(key), None) == 0:
                free_keys.append(key.value)
            for number in free_keys:
                libc.pthread_key_delete(number)
            time.sleep(0.2)
            return len(free_keys), len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task"))
        device, host = on_device(MIB), pageable(MIB)
        for _ in range(2):
            for _ in range(15):
                with pinscope.record(calibrate=False) as run:
                    upload(device, host, MIB)
            print(in_use(), run.transfers[0].count, run.complete)
    """).splitlines()
    assert said[0] == said[1] and said[1].endswith("1 True")
