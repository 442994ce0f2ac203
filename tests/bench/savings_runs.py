"""Records savings_bench.py's programs, and times them untraced, as written and fixed, in turn."""

import json
import math
import subprocess
import sys
from dataclasses import asdict
from itertools import cycle, zip_longest
from pathlib import Path

from savings_gain import Gain
from savings_programs import Program, Style


class Run:
    """One process. A Python program begins its imports at once, and waits for its turn."""

    def __init__(self, program: Program, arguments: list[str], recorder: tuple[str, ...] = ()) -> None:
        self.program, self.arguments = program, arguments
        is_python = program.path.suffix == ".py"
        python = [sys.executable, str(Path(__file__).with_name("held.py"))] if is_python else []
        self.slices = 1
        if program.slices and not recorder:
            python += ["--replace", program.slices.whole, program.slices.part]
            self.slices = program.slices.count
        elif program.other_fix and "fixed" in arguments:
            python += ["--replace", *program.other_fix]
        self.command = [*recorder, *python, str(program.path), *arguments]
        self.process = self._start() if is_python else None

    def _start(self) -> subprocess.Popen[str]:
        return subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def await_imports(self) -> None:
        if self.process:
            self.process.stdout.readline()

    def finish(self) -> list[tuple[bool, float]]:
        """For each result, whether it is the fixed program's, and its seconds."""
        process = self.process or self._start()
        results = [line.split() for line in process.communicate()[0].splitlines() if line.startswith("RESULT")]
        if process.returncode != 0:
            print(f"{self.program.name} ended with {process.returncode}", file=sys.stderr, flush=True)
        if self.program.style is Style.VARIANTS:
            return [(words[2] != "base", float(words[3]) * self.slices) for words in results]
        unit = 1e-9 if self.program.style is Style.TWIN else 1
        return [("fixed" in self.arguments, float(words[1]) * unit) for words in results]


def arguments_for(program: Program, is_fixed: bool) -> list[str]:
    if program.style is Style.TWIN:
        return [program.name, "fixed" if is_fixed else "faulty"]
    return ["fixed"] if is_fixed else []


def untraced_runs(program: Program, rounds: int, first_turn: int) -> list[list[Run]]:
    """The variants take turns to go first, so that neither always finds the machine as the other left it."""
    if program.fix is None:
        return []
    orders = cycle([(False, True), (True, False)][:: -1 if first_turn % 2 else 1])
    if program.style is not Style.VARIANTS:
        return [[Run(program, arguments_for(program, is_fixed)) for is_fixed in next(orders)] for _ in range(rounds)]
    processes = math.ceil(rounds / program.rounds_in_a_process)
    pairs = program.slices.count if program.slices else 1
    shares = [pairs * len(range(process, rounds, processes)) for process in range(processes)]
    return [
        [Run(program, [",".join(program.fix if is_fixed else "base" for is_fixed in next(orders)), str(share)])]
        for share in shares
    ]


def recorded_runs(program: Program, pinscope: str, folder: Path, count: int) -> list[Run]:
    def recorder(number):
        file = folder / f"{program.name}.{number}.pinscope"
        return (pinscope, "record", "--private", "-qfo", str(file), *program.options, "--")

    count = count if program.fix or program.always else min(count, 1)
    first = len(recordings_in(folder, program))
    return [Run(program, arguments_for(program, False), recorder(first + number)) for number in range(count)]


def recordings_in(folder: Path, program: Program) -> list[Path]:
    return sorted(folder.glob(f"{program.name}.*.pinscope"))


def gain_in(folder: Path, program: Program) -> Gain:
    file = folder / f"{program.name}.json"
    seconds = json.loads(file.read_text()) if file.exists() else {}
    return Gain(seconds.get("written", []), seconds.get("fixed", []))


def measure(programs: list[Program], pinscope: str, folder: Path, rounds: int, recordings: int) -> None:
    """Adds each recording to the folder as NAME.N.pinscope, and the seconds of each round to NAME.json."""
    plans = [
        (it, recorded_runs(it, pinscope, folder, recordings), untraced_runs(it, rounds, len(gain_in(folder, it).fixed)))
        for it in programs
    ]
    for _, recorded, untraced in plans:
        for run in [*recorded, *(run for turn in untraced for run in turn)]:
            run.await_imports()
    for program, recorded, untraced in plans:
        gain = gain_in(folder, program)
        for recording, turn in zip_longest(recorded, untraced):
            if recording:
                recording.finish()
            results = [result for run in turn or [] for result in run.finish()]
            written, fixed = ([time for is_fixed, time in results if is_fixed == kind] for kind in (False, True))
            pairs = min(len(written), len(fixed))  # A process that failed leaves half a round.
            gain = Gain(gain.written + written[:pairs], gain.fixed + fixed[:pairs])
        (folder / f"{program.name}.json").write_text(json.dumps(asdict(gain)) + "\n")
        print(f"measured {program.name}", file=sys.stderr, flush=True)


def settle(programs: list[Program], pinscope: str, folder: Path, rounds: int, recordings: int, passes: int) -> None:
    """Gives more rounds to each program whose gain is not yet known well enough to judge a promise by.

    It is recorded again too: a host's speed drifts, and a promise holds for the speed at which it was recorded.
    """
    for _ in range(passes):
        unsettled = [it for it in programs if it.fix and not gain_in(folder, it).is_settled]
        measure(unsettled, pinscope, folder, rounds, recordings)
