"""Saves one state in two formats. Each library's temporaries come to lie where the other's did."""

import tempfile

import torch
from safetensors.torch import save_file

state = {str(layer): torch.randn(2048, 2048, device="cuda") for layer in range(4)}
with tempfile.TemporaryDirectory() as folder:
    for _ in range(8):
        for tensor in state.values():
            tensor.add_(1)
        save_file(state, f"{folder}/state.safetensors")
        torch.save(state, f"{folder}/state.pt")
