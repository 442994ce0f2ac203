# library: PyTorch's DataLoader
# framework: PyTorch

import os

import harness
import torch
from harness import lowers, outruns
from torch.utils.data import DataLoader
from torch_harness import Samples, batch_size, large_samples, slow_samples, take_log
from torch_harness import compute as compute_at_once
from torch_harness import compute_once_started as compute


def your_loop(loader: DataLoader) -> None:
    for batch in loader:
        compute_at_once(batch.to("cuda"))


def pageable_batches(steps: int) -> None:
    for batch in DataLoader(large_samples(steps), batch_size, num_workers=4):
        compute(batch.to("cuda"))


@outruns(pageable_batches, steps=24, lag_us=8000)
def pin_the_batches(steps: int) -> None:
    dataset, workers = large_samples(steps), 4

    # advice: pageable-transfer async-but-pageable
    # when: upload, !download
    # when: fed-by=torch/utils/data/dataloader.py or line=for * in *[lL]oader* or range=*DataLoader*
    # Have the loader pin its batches, and upload them with non_blocking=True. Each batch is a new tensor, so no wait is
    # needed. It pins on a thread of its own only if it has workers, and only tensors, or tuples, lists and dicts of
    # them. Cast, stack or slice after the upload: on the CPU, the result is pageable again.
    loader = DataLoader(dataset, batch_size, num_workers=workers, pin_memory=True)
    for batch in loader:
        compute(batch.to("cuda", non_blocking=True))


def no_workers(steps: int) -> None:
    your_loop(DataLoader(slow_samples(steps), batch_size))


@outruns(no_workers, steps=24, needs_the_gpu_alone=False)
def give_it_workers(steps: int) -> None:
    dataset = slow_samples(steps)

    # advice: idle hidden-staging
    # when: stack=torch/utils/data/_utils/fetch.py or range=*SingleProcessDataLoader* or stack=*/_utils/pin_memory.py
    # The loader prepares each batch on the thread that feeds the GPU. Give it workers, which prepare the next ones
    # meanwhile. They must not touch the GPU, and an IterableDataset must share its data out among them.
    loader = DataLoader(dataset, batch_size, num_workers=4)

    your_loop(loader)


def too_few_workers(steps: int) -> None:
    your_loop(DataLoader(slow_samples(steps), batch_size, num_workers=1))


@outruns(too_few_workers, steps=24, needs_the_gpu_alone=False)
def more_workers(steps: int) -> None:
    dataset, workers = slow_samples(steps), 1

    # advice: idle
    # when: stack=torch/utils/data/dataloader.py:_try_get_data or range=*MultiProcessingDataLoader*
    # when: !often=torch/utils/data/dataloader.py:_get_iterator
    # The loader's workers cannot keep up, and a faster upload would only wait the longer. Double num_workers where the
    # loader is made, for as long as that helps and cores are free. After that, make a sample cheaper to prepare.
    cores = len(os.sched_getaffinity(0))
    loader = DataLoader(dataset, batch_size, num_workers=min(2 * workers, cores))  # workers: what it has now

    your_loop(loader)


def new_workers_in_each_epoch(epochs: int) -> None:
    loader = DataLoader(Samples(2 * batch_size), batch_size, num_workers=2)
    for _ in range(epochs):
        your_loop(loader)


@outruns(new_workers_in_each_epoch, steps=8, needs_the_gpu_alone=False)
def keep_the_workers(epochs: int) -> None:
    dataset, workers = Samples(2 * batch_size), 2

    # advice: idle
    # when: stack=torch/utils/data/dataloader.py, !stack=torch/utils/data/_utils/fetch.py
    # when: often=torch/utils/data/dataloader.py:_get_iterator
    # The loader starts its workers in every epoch, and then waits for their first batch. Make it once, and have it keep
    # them. They then do not see later changes to the dataset object.
    loader = DataLoader(dataset, batch_size, num_workers=workers, persistent_workers=True)
    for _ in range(epochs):
        your_loop(loader)


def measure_misfit(loader: DataLoader) -> None:
    for number, batch in enumerate(loader):
        if number == 0:
            harness.measure_misfit(batch)
        for sample in batch.to("cuda"):
            compute_at_once(sample)


def just_over_a_power_of_two(_: int) -> None:
    measure_misfit(DataLoader(Samples(20, size=1 << 18), batch_size=5, pin_memory=True))


@lowers("bytes locked in vain", just_over_a_power_of_two)
def fit_the_batch(_: int) -> None:
    dataset, batch_size = Samples(20, size=1 << 18), 5
    sample = torch.empty(1 << 18)

    # advice: pinned-oversize
    # when: stack=torch/utils/data/_utils/pin_memory.py
    # The loader has no setting for this: PyTorch rounds each pinned batch up to a power of two. From 2.13 on, start the
    # program with PYTORCH_ALLOC_CONF=pinned_max_round_threshold_mb:1. Before that, if the batch size is yours to
    # choose, take one that just fits.
    room = 1 << ((batch_size * sample.nbytes).bit_length() - 1)  # sample: the largest tensor of one
    loader = DataLoader(dataset, batch_size=max(room // sample.nbytes, 1), pin_memory=True)

    measure_misfit(loader)


harness.main(take_log)
