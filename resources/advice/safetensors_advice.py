# library: safetensors
# framework: PyTorch

import tempfile
from concurrent.futures import ThreadPoolExecutor

import harness
import torch
from harness import outruns, use
from safetensors.torch import load_file, save_file
from torch_harness import layers, look_at, take_log

folder = tempfile.TemporaryDirectory()
path = f"{folder.name}/weights.safetensors"
save_file({name: weight + 1 for name, weight in layers(2048, 8).state_dict().items()}, path)
every = 4


def look_at_all(model: torch.nn.Module) -> None:
    for layer in model[::3]:
        look_at(layer.weight)


def load_to_the_gpu(steps: int) -> None:
    model = layers(2048, 8)
    for _ in range(steps):
        model.load_state_dict(load_file(path, device="cuda"))
    look_at_all(model)


@outruns(load_to_the_gpu, steps=1)
def load_on_several_threads(steps: int) -> None:
    model = layers(2048, 8)
    for _ in range(steps):
        # advice: hidden-staging pageable-transfer async-but-pageable
        # when: upload, inside=safetensors/* or inside=_safetensors_rust* or line=*load_file(* or line=*.get_tensor(*
        # safetensors has no setting for this: the CPU copies each tensor out of the file, one after another, before it
        # goes up. Without a device, load_file only maps the file, so several threads can share that work. If you load
        # one file again and again, keep the result on the GPU.
        mapped = load_file(path)
        with ThreadPoolExecutor(max_workers=4) as pool:
            uploaded = pool.map(lambda weight: weight.pin_memory().to("cuda:0"), mapped.values())
            weights = dict(zip(mapped, uploaded, strict=True))

        model.load_state_dict(weights)
    look_at_all(model)


def path_of(step: int) -> str:
    return f"{folder.name}/{step}.safetensors"


def train(model: torch.nn.Module) -> None:
    look_at(model[0].bias)
    for weight in model.state_dict().values():
        weight.add_(1)


def read_back(steps: int) -> None:
    if not harness.run.is_timed:
        for step in range(0, steps, every):
            use(torch.cat([weight.reshape(-1) for _, weight in sorted(load_file(path_of(step)).items())]))


def save_in_the_loop(steps: int) -> None:
    model = layers(1024, 6)
    for step in range(steps):
        train(model)
        if step % every == 0:
            save_file(model.state_dict(), path_of(step))
    read_back(steps)


@outruns(save_in_the_loop, steps=12, lag_us=10000)
def save_in_the_background(steps: int) -> None:
    model = layers(1024, 6)

    # advice: idle pageable-transfer
    # when: !upload, inside=safetensors/torch.py:save*
    # safetensors has no setting for this. Take a snapshot on the GPU, and write that on another thread. It needs room
    # for one more copy of the weights. If a save outlasts the steps between two, also save less often.
    def write(snapshot: dict[str, torch.Tensor], taken: torch.cuda.Event, path: str) -> None:
        taken.synchronize()
        with torch.cuda.stream(torch.cuda.Stream(taken.device)):  # beside the training, not in its queue
            save_file(snapshot, path)
    writer, writing = ThreadPoolExecutor(max_workers=1), None
    for step in range(steps):
        train(model)
        if step % every == 0:
            if writing:
                writing.result()  # one at a time, and its errors are raised here
            snapshot = {name: weight.clone() for name, weight in model.state_dict().items()}
            writing = writer.submit(write, snapshot, torch.cuda.current_stream().record_event(), path_of(step))
    if writing:
        writing.result()  # before the program ends

    read_back(steps)


harness.main(take_log)
