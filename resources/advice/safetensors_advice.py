# library: safetensors
# framework: PyTorch

import tempfile
from concurrent.futures import ThreadPoolExecutor

import harness
import torch
from harness import lowers, outruns, use
from safetensors.torch import load_file, save_file
from torch_harness import layers, look_at, take_log, train

folder = tempfile.TemporaryDirectory()
path = f"{folder.name}/weights.safetensors"
save_file({name: weight + 1 for name, weight in layers(2048, 8).state_dict().items()}, path)
every = 4


def layers_at_their_peak() -> torch.nn.Module:
    model = layers(2048, 8)
    torch.cuda.reset_peak_memory_stats()
    return model


def finish(model: torch.nn.Module) -> None:
    harness.measure(torch.cuda.max_memory_allocated())
    for layer in model[::3]:
        look_at(layer.weight)


def load_to_the_gpu(_: int) -> None:
    model = layers_at_their_peak()
    model.load_state_dict(load_file(path, device="cuda"))
    finish(model)


# It is faster too, but by too little to test.
@lowers("bytes on the GPU at most", load_to_the_gpu)
def load_into_the_model(_: int) -> None:
    model = layers_at_their_peak()

    # advice: hidden-staging pageable-transfer async-but-pageable
    # when: upload, inside=safetensors/*:load* or inside=_safetensors_rust*
    # safetensors has no setting for this: given a device, it copies each tensor out of the file before it goes up.
    # Given none, it only maps the file, and the weights go from there to the model's own tensors, with no second copy
    # on the GPU. That gains only a part of the time. If you load one file again and again, keep the result.
    model.load_state_dict(load_file(path))  # with the model on the GPU already

    finish(model)


def your_loop(weights: dict[str, torch.Tensor], steps: int) -> None:
    for _ in range(steps):
        for name in ("0.weight", "7.weight"):
            look_at(weights[name].to("cuda"))


def upload_from_the_mapping(steps: int) -> None:
    your_loop(load_file(path), steps)


@outruns(upload_from_the_mapping, steps=24)
def pin_what_was_loaded(steps: int) -> None:
    # advice: pageable-transfer async-but-pageable
    # when: upload, !inside=safetensors/*, !inside=_safetensors_rust*, line=*load_file(* or line=*.get_tensor(*
    # safetensors maps its file, which is pageable, and has no setting for pinning. Weights that go up again and again
    # are best kept on the GPU; if they do not fit, pin them once. Leave alone those that go up only once.
    weights = {name: weight.pin_memory() for name, weight in load_file(path).items()}

    your_loop(weights, steps)


def path_of(step: int) -> str:
    return f"{folder.name}/{step}.safetensors"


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
    # when: inside=safetensors/torch.py:save*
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
