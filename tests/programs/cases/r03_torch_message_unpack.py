# source: https://github.com/stepfun-ai/SteptronOss/pull/38
# expect: early-read
# allow: host-buffer-race
"""Unpack messages that arrive in GPU memory into tensors on the CPU."""
import sys
import time

import torch

FIXED = "fixed" in sys.argv[1:]
ROUNDS, WORDS, WARM = 160, 1 << 16, 2

torch.manual_seed(0)
left = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
right = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
product = torch.empty_like(left)
wire = torch.empty(WORDS, device="cuda", dtype=torch.int32)
inbox = torch.zeros(WARM + ROUNDS, WORDS, dtype=torch.int32)


def exchange(number):
    for _ in range(2):  # the work that the message has to wait for
        torch.mm(left, right, out=product)
    wire.fill_(number + 1)
    arrived = wire.to("cpu", non_blocking=True)  # GUILTY early-read
    if FIXED:
        torch.cuda.current_stream().synchronize()
    inbox[number].copy_(arrived)  # GUILTY early-read
    torch.cuda.synchronize()


for number in range(WARM):
    exchange(number)
start = time.perf_counter()
for number in range(WARM, WARM + ROUNDS):
    exchange(number)
seconds = time.perf_counter() - start

wrong = sum(not bool((inbox[n] == n + 1).all()) for n in range(WARM, WARM + ROUNDS))
print(f"{wrong} of {ROUNDS} messages wrong")
assert wrong == 0 or not FIXED
print(f"RESULT {seconds:.4f}")
