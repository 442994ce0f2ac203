"""torchdiffeq: fit a small differential equation. Launching its tiny kernels is the limit."""

import torch
from timing import time_variants
from torchdiffeq import odeint

field = torch.nn.Sequential(torch.nn.Linear(2, 50), torch.nn.Tanh(), torch.nn.Linear(50, 2)).cuda()
optimizer = torch.optim.RMSprop(field.parameters(), 1e-3)
times = torch.linspace(0, 1, 10, device="cuda")


def fit(_variant, steps=30):
    for _ in range(steps):
        start = torch.randn(20, 2).cuda()
        optimizer.zero_grad()
        loss = odeint(lambda _, y: field(y), start, times, method="rk4").abs().mean()
        loss.backward()
        optimizer.step()
    return loss.item()


fit("base", 2)
time_variants(fit, torch.cuda.synchronize)
