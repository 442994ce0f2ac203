"""Trains a ResNet-18 on generated pictures."""

import time

import torch
import torchvision
from torchvision import transforms

pictures = torchvision.datasets.FakeData(256, (3, 224, 224), 10, transforms.ToTensor())
data = [pictures[index] for index in range(len(pictures))] * 16
loader = torch.utils.data.DataLoader(data, batch_size=64, shuffle=True, num_workers=8, persistent_workers=True)
model = torchvision.models.resnet18(num_classes=10).cuda()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)

for epoch in range(3):
    start, total_loss = time.perf_counter(), 0.0
    for images, labels in loader:
        images = images.to("cuda")
        labels = labels.to("cuda")
        with torch.autocast("cuda", torch.bfloat16):
            loss = torch.nn.functional.cross_entropy(model(images), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        total_loss += loss.item()
    print(f"epoch {epoch}: loss {total_loss / len(loader):.3f} in {time.perf_counter() - start:.3f} s")
