import re

SUITE = """
    import unittest, pytest
    from driver import *
    @pytest.fixture
    def slow_set_up():
        upload_often(pageable)
    @pytest.mark.pinscope(fail_on=["pageable-transfer"])
    def test_faulty():
        upload_often(pageable)
    @pytest.mark.pinscope(fail_on=["pageable-transfer"])
    def test_fixed(slow_set_up):
        upload_often(pinned)
    @pytest.mark.pinscope(fail_on="pin-churn")
    def test_other_finding():
        upload_often(pageable)
    @pytest.mark.pinscope(fail_on=["duplicate-transfer"])
    def test_needs_deep():
        upload_often(pinned)
    @pytest.mark.pinscope
    def test_no_gpu_work():
        pass
    @pytest.mark.pinscope(["pinned-unused"])
    def test_cannot_be_checked():
        upload_often(pinned)
    @pytest.mark.pinscope(["pinned-unused"], allow_incomplete=True)
    def test_allowed():
        upload_often(pinned)
    @pytest.mark.pinscope
    def test_own_failure():
        assert "own" == "failure"
    @pytest.mark.pinscope(fail_on=["pagable"])
    def test_slip():
        pass
    @pytest.mark.pinscope(fail_on=[])
    def test_empty():
        pass
    @pytest.mark.pinscope(failon="all")
    def test_keyword():
        pass
    @pytest.mark.pinscope
    class Case(unittest.TestCase):
        def test_unittest(self):
            upload_often(pageable)
    @pytest.mark.pinscope(fail_on=["pageable-transfer"], deep=True)
    def test_explained_by_another():
        upload_often(pageable)
    def test_unmarked():
        pass
"""
MISUSED = {"slip": "ERROR", "empty": "ERROR", "keyword": "ERROR"}


def run_suite(python, *words, **variables):
    said = python(SUITE, "-m", "pytest", "-v", "--strict-markers", *words, name="test_it.py", status=1, **variables)
    return dict(re.findall(r"::test_(\w+) ([A-Z]+)", said)), said


def test_the_mark_fails_a_test_on_the_chosen_findings_and_prints_them(python):
    outcomes, said = run_suite(python)
    failed = ["faulty", "needs_deep", "no_gpu_work", "cannot_be_checked", "own_failure", "unittest"]
    failed += ["explained_by_another"]
    passed = ["fixed", "other_finding", "allowed", "unmarked"]
    assert outcomes == dict.fromkeys(failed, "FAILED") | dict.fromkeys(passed, "PASSED") | MISUSED, said
    for words in (
        "pageable-transfer at test_it.py:8",
        "duplicate-transfer at test_it.py:17",
        "nothing can be checked",
        "allow_incomplete=True accepts that",
        "'own' == 'failure'",
        "unknown finding 'pagable'",
        "test_other_finding passed. It has findings that were not chosen: ",
    ):
        assert words in said


def test_with_no_gpu_it_skips_and_says_why(python, no_gpu):
    outcomes, said = run_suite(python, **no_gpu)
    assert {name: it for name, it in outcomes.items() if it != "SKIPPED"} == {"unmarked": "PASSED"} | MISUSED
    assert re.search(r"pinscope skipped 10 tests: .*(driver|GPU|toolkit)", said)
    assert run_suite(python, "--pinscope-require-gpu", **no_gpu)[0]["fixed"] == "ERROR"
