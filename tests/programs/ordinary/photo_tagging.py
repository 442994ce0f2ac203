"""timm and OpenCV: tag photos, a batch at a time. Decoding them on the host is the limit."""

import cv2
import numpy as np
import timm
import torch
from timing import time_variants

BATCH = 16
cv2.setNumThreads(1)
noise = np.random.default_rng(0).integers(0, 255, (60, 80, 3), np.uint8)
photo = cv2.imencode(".jpg", cv2.resize(noise, (1280, 960)))[1]
model = timm.create_model("resnet18").cuda().eval()


@torch.inference_mode()
def tag(variant, batches=14):
    batch = torch.empty(BATCH, 224, 224, 3, pin_memory=variant == "pin")
    for _ in range(batches):
        for place in batch.numpy():
            place[:] = cv2.resize(cv2.imdecode(photo, cv2.IMREAD_COLOR), (224, 224))
        tags = model(batch.cuda().permute(0, 3, 1, 2)).argmax(1).tolist()
    return tags[0]


tag("base", 2)
time_variants(tag, torch.cuda.synchronize)
