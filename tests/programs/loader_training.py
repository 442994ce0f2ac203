"""A training loop with data-loader workers. With `profiler`, prints what torch.profiler counts, as JSON."""

import collections
import contextlib
import json
import sys

import torch


def train() -> None:
    data = torch.utils.data.TensorDataset(torch.randn(512, 3, 32, 32), torch.randint(10, (512,)))
    loader = torch.utils.data.DataLoader(data, batch_size=32, num_workers=2, pin_memory=True)
    model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(3072, 64), torch.nn.ReLU(), torch.nn.Linear(64, 10)).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    for _ in range(2):
        for images, labels in loader:
            with torch.cuda.nvtx.range("step"):
                optimizer.zero_grad()
                loss = torch.nn.functional.cross_entropy(model(images.cuda(non_blocking=True)), labels.cuda(non_blocking=True))
                loss.backward()
                optimizer.step()
        loss.item()


with torch.profiler.profile() if "profiler" in sys.argv else contextlib.nullcontext() as profile:
    train()
if profile:
    counts: collections.Counter[str] = collections.Counter()
    for event in profile.profiler.kineto_results.events():
        if event.device_type() != torch.autograd.DeviceType.CUDA or event.is_user_annotation():
            continue
        name = event.name()
        if name.startswith("Memcpy"):
            kind = "pageable" if "Pageable" in name else "pinned" if "Pinned" in name else "none"
            counts[f"{name[7:11].replace('to', '2').lower()} {kind}"] += 1
        else:
            counts["memsets" if name.startswith("Memset") else "kernels"] += 1
    print(json.dumps(counts))
