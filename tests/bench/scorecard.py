"""Collects a benchmark's figures and prints them beside their targets."""

from dataclasses import dataclass, field


@dataclass
class Scorecard:
    missed: list[str] = field(default_factory=list)

    def at_least(self, name: str, value: float, target: float, detail: str = "") -> None:
        # Targets are stated to two decimals, and are judged at that precision.
        self._add(name, value, f">= {target:.2f}", round(value, 2) >= target, detail)

    def at_most(self, name: str, value: float, target: float, detail: str = "") -> None:
        self._add(name, value, f"<= {target:.2f}", round(value, 2) <= target, detail)

    def _add(self, name: str, value: float, target: str, met: bool, detail: str) -> None:
        print(f"{'met   ' if met else 'MISSED'} {name:46} {value:8.3f}  {target:9} {detail}", flush=True)
        if not met:
            self.missed.append(name)

    def exit_status(self) -> int:
        return 1 if self.missed else 0
