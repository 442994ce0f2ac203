# library: Lightning
# framework: PyTorch

import logging
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
import torch
from harness import lowers, outruns, use
from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins import AsyncCheckpointIO
from torch.utils.data import DataLoader
from torch_harness import Samples, batch_size, compute_once_started, large_samples, take_log

logging.getLogger("lightning.pytorch").setLevel(logging.ERROR)
quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False, "max_epochs": 1, "devices": 1}
Logging = Callable[[LightningModule, torch.Tensor], None]


class Model(LightningModule):  # type: ignore[misc]
    def __init__(self, size: int = 1, log_loss: Logging | None = None) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(size))
        self.log_loss = log_loss

    def training_step(self, batch: torch.Tensor, _: int) -> torch.Tensor:
        loss = self.weight.sum() * compute_once_started(batch)[0, 0]
        if self.log_loss:
            self.log_loss(self, loss)
        return loss

    def configure_optimizers(self) -> Any:
        return torch.optim.SGD(self.parameters(), 1.0)


def fit(model: Model, loader: DataLoader) -> None:
    Trainer(enable_checkpointing=False, **quiet).fit(model, loader)


def pageable_batches(steps: int) -> None:
    fit(Model(), DataLoader(large_samples(steps), batch_size, num_workers=4))


@outruns(pageable_batches, steps=24, lag_us=8000)
def pin_the_batches(steps: int) -> None:
    dataset, workers = large_samples(steps), 4

    # advice: async-but-pageable pageable-transfer
    # when: upload, inside=*lightning*/utilities/apply_func.py:batch_to
    # Lightning uploads each batch for you, with non_blocking=True, and the Trainer has no setting for pinning. Set it
    # on the loader that you pass to fit() or return from train_dataloader(). It pins on a thread of its own only if it
    # has workers.
    loader = DataLoader(dataset, batch_size, num_workers=workers, pin_memory=True)

    fit(Model(), loader)


def count_waits(log_loss: Logging, steps: int) -> None:
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            fit(Model(log_loss=log_loss), DataLoader(Samples(steps * batch_size), batch_size))
        finally:
            torch.cuda.set_sync_debug_mode("default")
    harness.measure(sum("synchronizing" in str(it.message) for it in seen))


def log_to_the_bar(steps: int) -> None:
    count_waits(lambda self, loss: self.log("loss", loss, prog_bar=True), steps)


@lowers("waits for the GPU", log_to_the_bar)
def keep_it_off_the_bar(steps: int) -> None:
    def log_loss(self: LightningModule, loss: torch.Tensor) -> None:
        # advice: sync-readback small-transfers
        # when: download, inside=*lightning*/utilities/apply_func.py:convert_tensors_to_scalars
        # Lightning reads a value that is logged with prog_bar=True in every step, even with no bar. Without that, it
        # reads only every log_every_n_steps. Log the tensor, and not its .item().
        self.log("loss", loss, prog_bar=False)

    count_waits(log_loss, steps)


class TimedCheckpoint(ModelCheckpoint):  # type: ignore[misc]
    def _save_checkpoint(self, trainer: Trainer, path: str) -> None:
        torch.cuda.synchronize()
        began = time.perf_counter()
        super()._save_checkpoint(trainer, path)
        harness.measure(min(round(1000 * (time.perf_counter() - began), 1), harness.run.measured or float("inf")))


def fit_and_save(make_trainer: Callable[..., Trainer], steps: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        saving = TimedCheckpoint(folder, every_n_train_steps=2, save_top_k=-1)
        trainer = make_trainer(callbacks=[saving], **quiet)
        trainer.fit(Model(3 * harness.count), DataLoader(Samples(steps * batch_size), batch_size))
        for path in sorted(Path(folder).iterdir()):
            use(torch.load(path, map_location="cpu", weights_only=False)["state_dict"]["weight"])


def save_in_the_loop(steps: int) -> None:
    fit_and_save(Trainer, steps)


@lowers("ms for which a save holds the training", save_in_the_loop)
def save_in_the_background(steps: int) -> None:
    def make_trainer(**settings: Any) -> Trainer:
        # advice: idle pageable-transfer
        # when: inside=*lightning*/plugins/io/torch_io.py:save_checkpoint
        # when: !stack=*lightning*/plugins/io/async_plugin.py
        # Lightning writes each checkpoint while the GPU waits. This gains more than pinning would: have it write them
        # on another thread. That needs room on the GPU for a copy of each checkpoint that is not yet written, so also
        # save less often than one takes.
        trainer = Trainer(plugins=[AsyncCheckpointIO()], **settings)

        return trainer

    fit_and_save(make_trainer, steps)


warnings.simplefilter("ignore")
harness.main(take_log)
