# library: PyTorch's checkpoints
# framework: PyTorch

import copy
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import harness
import torch
from harness import outruns, use
from torch_harness import layers, look_at, take_log, train

folder = tempfile.TemporaryDirectory()
every = 4


def path_of(step: int) -> str:
    return f"{folder.name}/{step}.pt"


def read_back(steps: int) -> None:
    if not harness.run.is_timed:
        for step in range(0, steps, every):
            use(torch.cat([it.reshape(-1) for it in torch.load(path_of(step), map_location="cpu").values()]))


def save_in_the_loop(steps: int) -> None:
    model = layers(1024, 6)
    for step in range(steps):
        train(model)
        if step % every == 0:
            torch.save(model.state_dict(), path_of(step))
    read_back(steps)


@outruns(save_in_the_loop, steps=12, lag_us=10000)
def save_in_the_background(steps: int) -> None:
    model = layers(1024, 6)

    # advice: idle pageable-transfer
    # when: inside=torch/serialization.py:save
    # torch.save has no setting for this, and its time goes on writing the file more than on the download. This gains
    # more than pinning would: take a snapshot on the GPU, and write that on another thread. It needs room for one more
    # copy of the state. If a save outlasts the steps between two, also save less often.
    def write(snapshot: Any, taken: torch.cuda.Event, path: str) -> None:
        taken.synchronize()
        with torch.cuda.stream(torch.cuda.Stream(taken.device)):  # beside the training, not in its queue
            torch.save(snapshot, path)
    writer, writing = ThreadPoolExecutor(max_workers=1), None
    for step in range(steps):
        train(model)
        if step % every == 0:
            if writing:
                writing.result()  # one at a time, and its errors are raised here
            snapshot = copy.deepcopy(model.state_dict())  # or the next step would change what is being written
            writing = writer.submit(write, snapshot, torch.cuda.current_stream().record_event(), path_of(step))
    if writing:
        writing.result()  # before the program ends

    read_back(steps)


saved = f"{folder.name}/saved.pt"
torch.save(layers(2048, 4).state_dict(), saved)


def load_through_a_buffer(steps: int) -> None:
    model = layers(2048, 4)
    for _ in range(steps):
        train(model)
        model.load_state_dict(torch.load(saved, map_location="cuda"))
    look_at(model[3].weight)


@outruns(load_through_a_buffer, steps=2)
def map_the_file(steps: int) -> None:
    model, path = layers(2048, 4), saved
    for _ in range(steps):
        train(model)

        # advice: pageable-transfer
        # when: upload, inside=torch/serialization.py:load
        # torch.load has no setting for pinning. Map the file, so that the weights go from the page cache straight to
        # the model's own tensors, without a buffer on the way. If you load one file again and again, keep the result.
        model.load_state_dict(torch.load(path, map_location="cpu", mmap=True))

    look_at(model[3].weight)


harness.main(take_log)
