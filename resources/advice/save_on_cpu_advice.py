# library: PyTorch's save_on_cpu
# framework: PyTorch

import harness
import torch
from harness import outruns
from torch.utils.checkpoint import checkpoint
from torch_harness import layers, look_at, take_log

# Small whole numbers, so that the order of a sum does not change it.
model = layers(128, 4)
for layer in model:
    layer.weight.data, layer.bias.data = torch.eye(128, device="cuda").roll(1, 0), torch.ones(128, device="cuda")
large_batch = torch.randint(4, (1 << 17, 128), device="cuda").float()
batch = large_batch[: 1 << 14]


def finish(loss: torch.Tensor) -> None:
    loss.backward()
    look_at(model[0].weight.grad.sum(0) + model[3].weight.grad[0])
    model.zero_grad()


def offload_to_pageable_memory(steps: int) -> None:
    for _ in range(steps):
        with torch.autograd.graph.save_on_cpu():
            loss = model(batch).sum()
        finish(loss)


def offload_to_pinned_memory(steps: int) -> None:
    for _ in range(steps):
        with torch.autograd.graph.save_on_cpu(pin_memory=True):
            loss = model(large_batch).sum()
        finish(loss)


@outruns(offload_to_pinned_memory, steps=4)
def recompute(steps: int) -> None:
    batch = large_batch
    for _ in range(steps):
        # advice: round-trip duplicate-transfer no-overlap small-transfers sync-readback pinned-oversize pin-churn
        # when: inside=torch/autograd/graph.py:pack_to_cpu or inside=torch/autograd/graph.py:unpack_from_cpu
        # preferred
        # save_on_cpu sends every saved tensor down and up again, weights too, and has no setting but pin_memory.
        # Drop it if the activations fit on the GPU. If they do not, recompute them, a block at a time. That is
        # faster where a block takes less time to compute than its activations take to travel.
        hidden = batch
        for block in model:
            hidden = checkpoint(block, hidden, use_reentrant=False)

        finish(hidden.sum())


@outruns(offload_to_pageable_memory, steps=4)
def pin_the_activations(steps: int) -> None:
    for _ in range(steps):
        # advice: pageable-transfer async-but-pageable round-trip duplicate-transfer
        # when: pageable
        # when: inside=torch/autograd/graph.py:pack_to_cpu or inside=torch/autograd/graph.py:unpack_from_cpu
        # save_on_cpu downloads the saved tensors in the forward pass, and uploads them in the backward pass. If you
        # need it, pass pin_memory=True, which speeds up both. All that one step saves is then locked at once, and the
        # first step pays for pinning it.
        with torch.autograd.graph.save_on_cpu(pin_memory=True):
            loss = model(batch).sum()

        finish(loss)


harness.main(take_log)
