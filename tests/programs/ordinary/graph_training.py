"""PyTorch Geometric: full-batch training on a large graph. Its kernels are the limit."""

import torch
from timing import time_variants
from torch_geometric.nn import GraphSAGE

NODES = 200_000
features = torch.randn(NODES, 128, device="cuda")
edges = torch.randint(0, NODES, (2, 3_000_000), device="cuda")
labels = torch.randint(0, 40, (NODES,), device="cuda")
model = GraphSAGE(128, 256, 3, 40).cuda()
optimizer = torch.optim.Adam(model.parameters(), 1e-3)


def train(variant, epochs=30):
    losses = []
    for _ in range(epochs):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(features, edges), labels)
        loss.backward()
        optimizer.step()
        losses.append(loss.detach() if variant == "late" else loss.item())
    return float(losses[-1])


train("base", 2)
time_variants(train, torch.cuda.synchronize)
