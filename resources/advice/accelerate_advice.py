# library: accelerate
# framework: PyTorch

import harness
import torch
from accelerate import Accelerator, DataLoaderConfiguration, cpu_offload, cpu_offload_with_hook, dispatch_model
from accelerate.hooks import remove_hook_from_module
from accelerate.utils import named_module_tensors
from harness import outruns
from torch.utils.data import DataLoader
from torch_harness import batch_size, large_samples, layers, look_at, take_log
from torch_harness import compute_once_started as compute

device = torch.device("cuda", 0)
width, depth = 1448, 4
first_layer_on_the_gpu = {str(layer): "cpu" if layer else 0 for layer in range(depth)}


@torch.no_grad()
def generate(model: torch.nn.Module, steps: int) -> None:
    for step in range(steps):
        look_at(model(torch.full((4, width), float(step), device=device)))


def offloaded(steps: int) -> None:
    generate(cpu_offload(layers(width, depth), device), steps)


def offloaded_whole(steps: int) -> None:
    model, hook = cpu_offload_with_hook(layers(width, depth), device)
    for step in range(steps):
        with torch.no_grad():
            look_at(model(torch.full((4, width), float(step), device=device)))
        hook.offload()


@outruns(offloaded, steps=8)
@outruns(offloaded_whole, steps=4)
def do_not_offload(steps: int) -> None:
    model, _ = cpu_offload_with_hook(layers(width, depth), device)

    # advice: duplicate-transfer round-trip no-overlap small-transfers sync-readback
    # advice: pageable-transfer async-but-pageable
    # when: inside=accelerate/hooks.py:pre_forward or inside=accelerate/hooks.py:init_hook
    # when: !pageable-transfer or inside=torch/nn/modules/module.py:_apply
    # when: !async-but-pageable or inside=torch/nn/modules/module.py:_apply
    # preferred
    # accelerate uploads offloaded weights for every forward pass, and has no setting to keep or prefetch them. If the
    # model fits on the GPU, do not offload it. With a device_map, give the GPU as much as it holds, in max_memory.
    remove_hook_from_module(model, recurse=True)  # or leave out the call that offloads it
    model.to(device)

    generate(model, steps)


@outruns(offloaded, steps=16)
def pin_the_weights(steps: int) -> None:
    model = layers(width, depth)

    # advice: pageable-transfer async-but-pageable duplicate-transfer round-trip
    # when: pageable, inside=accelerate/hooks.py:pre_forward, !inside=torch/nn/modules/module.py:_apply
    # preferred
    # if pageable-transfer or async-but-pageable: accelerate uploads the offloaded weights for every forward pass, so
    #   for every token. If the model fits on the GPU, do not offload it.
    # accelerate has no setting for pinning, but cpu_offload takes the weights from you: pin them all, once. They stay
    # locked in RAM.
    weights = {name: weight.cpu().pin_memory() for name, weight in model.state_dict().items()}
    cpu_offload(model, execution_device=device, state_dict=weights)  # in place of your own call

    generate(model, steps)


def dispatched(steps: int) -> None:
    generate(dispatch_model(layers(width, depth).cpu(), first_layer_on_the_gpu), steps)


@outruns(dispatched, steps=24)
def pin_what_the_hooks_hold(steps: int) -> None:
    model = dispatch_model(layers(width, depth).cpu(), first_layer_on_the_gpu)

    # advice: pageable-transfer async-but-pageable duplicate-transfer round-trip
    # when: pageable, inside=accelerate/hooks.py:pre_forward, !inside=torch/nn/modules/module.py:_apply
    # If a device_map or a library offloads the model for you, pin what its hooks hold, once it is loaded. This uses
    # accelerate's internals, and it brings weights that were offloaded to disk into RAM.
    for module in model.modules():
        outer = getattr(module, "_hf_hook", None)
        for hook in getattr(outer, "hooks", [outer]):
            if getattr(hook, "offload", False):
                held = named_module_tensors(module, hook.offload_buffers, hook.place_submodules, True)
                hook.weights_map = {name: hook.weights_map[name].cpu().pin_memory() for name, _ in held}

    generate(model, steps)


def pageable_batches(steps: int) -> None:
    for batch in Accelerator().prepare(DataLoader(large_samples(steps), batch_size, num_workers=4)):
        compute(batch)


@outruns(pageable_batches, steps=24, lag_us=8000)
def pin_the_batches(steps: int) -> None:
    dataset, workers = large_samples(steps), 4

    # advice: pageable-transfer async-but-pageable
    # when: upload, inside=accelerate/data_loader.py
    # The prepared loader uploads each batch for you. Have the DataLoader pin them, and accelerate send them without
    # blocking. Each batch is a new tensor, so no wait is needed.
    accelerator = Accelerator(dataloader_config=DataLoaderConfiguration(non_blocking=True))
    loader = accelerator.prepare(DataLoader(dataset, batch_size, num_workers=workers, pin_memory=True))

    for batch in loader:
        compute(batch)


harness.main(take_log)
