"""Compares variants of a workload on a shared host, to about a hundredth.

A step's time drifts by a tenth within a second, so whole runs cannot be compared: all the processes are alive at
once, and take short turns in random order on the same cores. One process also stays a hundredth or two apart from
the next for all its life, so a variant has several, and the error comes from how those differ.
"""

import contextlib
import math
import os
import random
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

CONTROLS = ("untraced", "untraced again")


@dataclass
class Ratio:
    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:.3f} ± {self.error:.3f}"


class Player:
    """A process that takes turns as turns.py does."""

    def __init__(self, command: list[str]) -> None:
        self.command = command
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1, start_new_session=True
        )
        self.pid = 0
        self.log_times: list[float] = []
        self.busy = 0

    def answer(self) -> int:
        for line in self.process.stdout:
            if line.startswith("TURN"):
                self.pid = int(line.split()[2])
                return int(line.split()[1])
        sys.exit(f"{self.command} ended early")

    def turn(self, steps: int) -> int:
        self.process.stdin.write(f"{steps}\n")
        step_time = self.answer()
        self.busy += step_time * (steps + 1)
        return step_time

    def bind(self, cores: list[int]) -> None:
        """The threads that feed the GPU. A tracer's own go wherever there is room."""
        for task in Path(f"/proc/{self.pid}/task").iterdir():
            with contextlib.suppress(OSError):
                if int(task.name) == self.pid:
                    os.sched_setaffinity(self.pid, cores[:1])
                elif "autograd" in (task / "comm").read_text():
                    os.sched_setaffinity(int(task.name), cores[1:])

    def dismiss(self, at_once: bool) -> None:
        if at_once:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
                os.kill(self.pid, signal.SIGKILL)
        self.process.stdin.close()


def ratios_of(log_times: dict[str, list[list[float]]]) -> dict[str, Ratio]:
    """Geometric means over the controls', from each process's turns. The error is one standard error."""
    controls = [turns for name in CONTROLS for turns in log_times[name]]
    bases = [statistics.mean(one_round) for one_round in zip(*controls, strict=True)]
    means = {
        name: [statistics.mean(taken - base for taken, base in zip(turns, bases, strict=False)) for turns in players]
        for name, players in log_times.items()
    }
    # A variant has too few processes to tell its own spread.
    spread = math.sqrt(statistics.mean(statistics.variance(each) for each in means.values()))
    ratios = {}
    for name, each in means.items():
        value = math.exp(statistics.mean(each))
        ratios[name] = Ratio(value, value * spread * math.sqrt(1 / len(each) + 1 / len(controls)))
    return ratios


def take_turns(
    variants: dict[str, list[Player]], seconds: float, turn_seconds: float, dear: Collection[str] = ()
) -> dict[str, Ratio]:
    """The `dear` variants stop early, since fewer rounds tell them apart."""
    allowed = sorted(os.sched_getaffinity(0))
    for players in variants.values():
        for player in players:
            player.turn(3)
            player.bind([allowed[len(allowed) // 4], allowed[len(allowed) // 2]])
    first = variants[CONTROLS[0]][0]
    steps = max(1, round(turn_seconds * 1e9 / first.turn(10)))
    start = time.monotonic()
    while (passed := time.monotonic() - start) < seconds:
        playing = [each for name in variants if name not in dear or passed < seconds / 3 for each in variants[name]]
        for player in random.sample(playing, len(playing)):
            player.log_times.append(math.log(player.turn(steps)))
    ratios = ratios_of({name: [each.log_times for each in players] for name, players in variants.items()})
    one, other = (ratios.pop(name) for name in CONTROLS)
    step_time = math.exp(statistics.median(first.log_times))
    print(f"  {len(first.log_times)} rounds of {steps} steps of {step_time / 1000:.1f} µs")
    print(f"  untraced / untraced: {other.value / one.value:.3f}")
    return ratios
