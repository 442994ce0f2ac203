"""What the advice for PyTorch, and for the libraries on top of it, is run with."""

import time
from dataclasses import dataclass

import harness
import numpy as np
import torch

_log: list[torch.Tensor] = []


def look_at(on_gpu: torch.Tensor) -> torch.Tensor:
    torch.cuda._sleep(harness.cycles())
    flat = on_gpu.detach().reshape(-1)
    if not harness.run.is_timed:
        _log.append(flat[:: max(flat.numel() // harness.samples, 1)].clone())
    return on_gpu


def compute(on_gpu: torch.Tensor) -> torch.Tensor:
    return look_at(on_gpu).add_(1)


def compute_once_started(on_gpu: torch.Tensor) -> torch.Tensor:
    """Timed from the first batch, when a loader's workers are up."""
    if harness.next_log_row() == 0:
        harness.restart_clock()
    return compute(on_gpu)


def take_log() -> object:
    torch.cuda.synchronize()
    seen = torch.cat(_log).cpu().numpy() if _log else np.empty(0)
    _log.clear()
    return seen


@dataclass
class Samples:
    length: int
    size: int = 64
    seconds: float = 0
    """That a sample takes to prepare."""

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> torch.Tensor:
        time.sleep(self.seconds)
        return torch.full((self.size,), float(index))


batch_size = 2


def slow_samples(steps: int) -> Samples:
    return Samples(steps * batch_size, seconds=0.015)


def large_samples(steps: int) -> Samples:
    return Samples(steps * batch_size, size=harness.count)


def layers(width: int, depth: int) -> torch.nn.Module:
    torch.manual_seed(0)
    with torch.device("cuda"):
        return torch.nn.Sequential(*(torch.nn.Linear(width, width) for _ in range(depth)))


def train(model: torch.nn.Module) -> None:
    look_at(model[0].bias)
    for weight in model.state_dict().values():
        weight.add_(1)


plain = harness.Plain(lambda host: torch.from_numpy(host).cuda(), compute, lambda it: it.cpu().numpy())
torch.set_num_threads(1)
