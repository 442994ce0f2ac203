"""The fixes that findings show for PyTorch. Each section runs from its "fix:" comment to the next empty line."""

import torch

shape = (256, 1024)
data = torch.ones(shape)
batches = [data.pin_memory() for _ in range(4)]
model = torch.nn.Linear(1024, 8).cuda().requires_grad_(False)

# fix: pageable-transfer
# Keep one pinned tensor and copy through it, in place of .cpu() or .to() on ordinary tensors. For batches, give
# the DataLoader pin_memory=True: it pins several batches for each worker, so it costs more than this at the start.
host = torch.empty(shape, pin_memory=True)  # once; produce the data in it
on_gpu = host.to("cuda")
host.copy_(on_gpu)  # a download into the same memory

# fix: async-but-pageable pinned-unused hidden-staging
# non_blocking=True needs a tensor that is pinned and contiguous: a slice with gaps, a cast or a new result is
# packed into pageable memory first. Produce the data in a pinned tensor, send it whole, and slice or cast on the GPU.
host = torch.ones(shape, pin_memory=True)  # once, outside the loop
on_gpu = host.to("cuda", non_blocking=True)
columns = on_gpu[:, :512].half()

# fix: host-buffer-race
# Wait for the upload before you write to its tensor again. With two tensors in turn, the wait is short.
on_gpu.copy_(host, non_blocking=True)
copied = torch.cuda.current_stream().record_event()
copied.synchronize()  # before the next write to host

# fix: small-transfers
# Stack the pieces, and move them once.
rows = torch.stack([row for row in data]).to("cuda")
values = rows[:, 0].tolist()  # and not .item() for each

# fix: sync-readback
# Keep numbers as tensors on the GPU, and read them after the loop. .item(), float(), print, an if, and a tensor
# given as alpha= all wait for the GPU; so does torch.tensor(x, device="cuda").
total = torch.zeros((), device="cuda")
for batch in batches:
    total += model(batch.to("cuda", non_blocking=True)).mean().detach()
print(total.item())

# fix: duplicate-transfer round-trip
# Move the tensor once, before the loop, and keep it on the GPU. In a module, use register_buffer.
state = data.to("cuda")
for _ in range(4):
    state = state * 0.5
result = state.cpu()

# fix: pin-churn
# Pin one tensor before the loop, and reuse it.
reused = torch.empty(shape, pin_memory=True)
for _ in range(4):
    reused.copy_(state)

# fix: pinned-oversize partial-registration
# PyTorch rounds pinned tensors up to a power of two. Register an ordinary tensor, with its length in bytes, to
# lock exactly its size. A DataLoader wastes less with fewer workers, or a batch just under a power of two.
exact = torch.empty(shape)
torch.cuda.cudart().cudaHostRegister(exact.data_ptr(), exact.nbytes, 0)
on_gpu = exact.to("cuda")
torch.cuda.cudart().cudaHostUnregister(exact.data_ptr())  # before the tensor is freed

# fix: no-overlap
# Upload on a second stream, so that the next batch travels while this one is computed.
side, main = torch.cuda.Stream(), torch.cuda.current_stream()
for batch in batches:
    with torch.cuda.stream(side):
        on_gpu = batch.to("cuda", non_blocking=True)
    main.wait_stream(side)
    on_gpu.record_stream(main)
    output = model(on_gpu)

# fix: slow-link
# Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl
# --cpunodebind=N --membind=N. This gives the GPU's address, for /sys/bus/pci/devices/ADDRESS/numa_node.
card = torch.cuda.get_device_properties(0)
print(f"{card.pci_domain_id:04x}:{card.pci_bus_id:02x}:{card.pci_device_id:02x}.0")
