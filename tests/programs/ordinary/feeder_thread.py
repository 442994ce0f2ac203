"""PyTorch: a thread uploads batches into a queue, and the main thread, which waits for them, scores them."""

import queue
import threading

import torch
from timing import time_variants

weights = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
plain = torch.ones(8192, 4096, dtype=torch.bfloat16)
side = torch.cuda.Stream()


def feed(batch, count, ready):
    with torch.cuda.stream(side):
        for _ in range(count):
            ready.put(batch.cuda())


def score(variant, count=100):
    ready = queue.Queue(2)
    batch = plain.pin_memory() if variant == "pin" else plain
    threading.Thread(target=feed, args=(batch, count, ready)).start()
    for _ in range(count):
        state = batch_on_gpu = ready.get()
        for _ in range(6):
            state = state @ weights / 64
        total = state.float().mean().item()
        del batch_on_gpu
    return total


score("base", 2)
time_variants(score, torch.cuda.synchronize)
