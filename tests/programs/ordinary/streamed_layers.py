"""PyTorch: a model too large for its GPU has each layer's pinned weights sent just before they are used."""

import torch
from timing import time_variants

WIDTH, LAYERS = 2048, 8
shapes = [(WIDTH, WIDTH)] * 4 + [(WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)]
layers = [[torch.full(shape, 1e-4, dtype=torch.bfloat16).pin_memory() for shape in shapes] for _ in range(LAYERS)]
slots = [[torch.empty_like(weight, device="cuda") for weight in layers[0]] for _ in range(2)]
tokens = torch.ones(8192, WIDTH, device="cuda", dtype=torch.bfloat16)
side = torch.cuda.Stream()


def fetch(number, slot):
    for weight, place in zip(layers[number % LAYERS], slot, strict=True):
        place.copy_(weight, non_blocking=True)


def infer(variant, passes=20):
    main = torch.cuda.current_stream()
    used = [main.record_event(), main.record_event()]
    state = tokens
    for number in range(passes * LAYERS):
        turn = number % 2
        if variant == "overlap":
            with torch.cuda.stream(side):
                side.wait_event(used[turn])
                fetch(number, slots[turn])
            main.wait_stream(side)
        else:
            fetch(number, slots[turn])
        for weight in slots[turn]:
            state = torch.relu(state @ weight)
        used[turn] = main.record_event()
    return state[0, 0].item()


infer("base", 1)
time_variants(infer, torch.cuda.synchronize)
