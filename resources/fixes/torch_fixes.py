"""The fixes that findings show for PyTorch. Each runs from its "fix:" comment to the next empty line."""

import harness
import torch
from harness import count, fill, pieces, replaces, steps, stride, use

dtype = torch.float32
log: list[torch.Tensor] = []


def compute(on_gpu: torch.Tensor) -> torch.Tensor:
    torch.cuda._sleep(12_000_000)
    log.append(on_gpu[::stride].clone())
    return on_gpu.mul_(0.5).add_(1)


def take_log() -> object:
    torch.cuda.synchronize()
    seen = torch.stack(log).cpu().numpy()
    log.clear()
    return seen


@replaces("fresh", "each")
def one_pinned_tensor() -> None:
    # fix: pageable-transfer pin-churn
    # Pin a tensor once, and copy through it, in place of .cpu() or .to() on ordinary tensors. These copies
    # block; one with non_blocking=True needs a wait before the tensor is used again. For batches, give the DataLoader
    # pin_memory=True: it pins several batches for each worker, so it costs more than this at the start.
    host = torch.empty(count, dtype=dtype, pin_memory=True)
    for step in range(steps):
        fill(host, step)  # produce the data in it
        result = compute(host.to("cuda"))
        if step == 0:  # of the result's own shape and type, since copy_ would cast and broadcast in silence
            landed = torch.empty(result.shape, dtype=result.dtype, pin_memory=True)
        landed.copy_(result.detach())  # in place of .cpu(); without detach(), it would keep every step's graph
        use(landed.clone())  # clone what you keep: the next step overwrites it


@replaces("fresh", "last")
def two_pinned_tensors() -> None:
    # fix: async-but-pageable pinned-unused hidden-staging
    # non_blocking=True needs a tensor that is pinned and contiguous: a slice with gaps, a cast or a new result is
    # packed into pageable memory first. Produce the data in a pinned tensor, send it whole, and slice or cast on the
    # GPU. An asynchronous copy of pinned memory is still under way when its call returns, so wait before you write to
    # that buffer again, or read a download.
    buffers = [(torch.empty(count, dtype=dtype, pin_memory=True), torch.cuda.Event()) for _ in range(2)]
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)
        on_gpu = host.to("cuda", non_blocking=True)
        copied.record()
        result = compute(on_gpu)
    landed = result.detach().to("cpu", non_blocking=True)  # a download, into a pinned tensor of its own
    torch.cuda.current_stream().synchronize()  # before the CPU reads it
    use(landed.clone())


@replaces("fresh", "none")
def wait_for_the_upload() -> None:
    # fix: host-buffer-race
    # Wait for the upload before you write to its tensor again. With two tensors in turn, the wait is short.
    host, copied = torch.empty(count, dtype=dtype, pin_memory=True), torch.cuda.Event()
    for step in range(steps):
        copied.synchronize()  # the last upload is over
        fill(host, step)
        on_gpu = host.to("cuda", non_blocking=True)
        copied.record()
        compute(on_gpu)


@replaces("fresh", "none")
def one_copy_for_all() -> None:
    # fix: small-transfers
    # Join the pieces, and move them once. The other way, call .tolist() once, and not .item() for each.
    host = torch.empty(count, dtype=dtype, pin_memory=True)
    for step in range(steps):
        torch.cat([torch.as_tensor(piece) for piece in pieces(step)], out=host)
        compute(host.to("cuda"))  # this copy blocks, so host is free again


@replaces("chained", "one value of each")
def read_after_the_loop() -> None:
    state = torch.from_numpy(harness.batch_of(0)).cuda()

    # fix: sync-readback
    # Keep numbers as tensors on the GPU, and read them after the loop. .item(), float(), print, an if, and a tensor
    # given as alpha= all wait for the GPU; so does torch.tensor(x, device="cuda"). Where the value decides whether the
    # loop goes on, the read must stay: make it every few steps, if extra steps do no harm.
    values = []
    for _ in range(steps):
        values.append(compute(state)[0].detach().clone())  # a clone, since a later step may change it in place
    use(torch.stack(values).tolist())


@replaces("same", "none")
def upload_once() -> None:
    data = torch.from_numpy(harness.batch_of(0))

    # fix: duplicate-transfer
    # Upload once, and keep that on the GPU. If a step changes its input, give it a copy made on the GPU. This is right
    # only while the CPU does not change the data. In a module, use register_buffer.
    kept = data.to("cuda")
    for _ in range(steps):
        compute(kept.clone())


@replaces("chained", "last")
def stay_on_the_gpu() -> None:
    data = torch.from_numpy(harness.batch_of(0))

    # fix: round-trip
    # Keep the data on the GPU between steps, and download only what the CPU reads.
    state = data.to("cuda")
    for _ in range(steps):
        state = compute(state)
    use(state.cpu())


@replaces("fresh", "none")
def register_exactly() -> None:
    # fix: pinned-oversize partial-registration
    # PyTorch rounds pinned tensors up to a power of two. From 2.13 on, the simplest fix is to start the program with
    # PYTORCH_ALLOC_CONF=pinned_max_round_threshold_mb:1. Before that, register an ordinary tensor, with its length in
    # bytes, to lock exactly its size. cudart() returns its errors and does not raise them. Once the tensor is pinned, a
    # copy with non_blocking=True needs a wait. A DataLoader wastes less with fewer workers, or a batch just under a
    # power of two.
    host, runtime = torch.empty(count, dtype=dtype), torch.cuda.cudart()
    torch.cuda.check_error(runtime.cudaHostRegister(host.data_ptr(), host.nbytes, 0))
    for step in range(steps):
        fill(host, step)
        on_gpu = host.to("cuda", non_blocking=True)
        copied = torch.cuda.current_stream().record_event()
        compute(on_gpu)
        copied.synchronize()  # before host is refilled or unregistered
    torch.cuda.check_error(runtime.cudaHostUnregister(host.data_ptr()))  # before the tensor is freed


@replaces("fresh", "none")
def upload_on_a_second_stream() -> None:
    # fix: no-overlap
    # If a batch does not need the last step's result, upload it on a second stream, so that it travels while that step
    # is computed. Two pinned tensors take turns, and each is waited for before it is refilled.
    side, main = torch.cuda.Stream(), torch.cuda.current_stream()
    buffers = [(torch.empty(count, dtype=dtype, pin_memory=True), torch.cuda.Event()) for _ in range(2)]
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)
        with torch.cuda.stream(side):
            on_gpu = host.to("cuda", non_blocking=True)
            copied.record()
        main.wait_event(copied)
        on_gpu.record_stream(main)  # or the next upload could be given its memory
        compute(on_gpu)


def gpus_node() -> None:
    # fix: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The file named here holds the GPU's node.
    card = torch.cuda.get_device_properties(torch.cuda.current_device())
    address = f"{card.pci_domain_id:04x}:{card.pci_bus_id:02x}:{card.pci_device_id:02x}.0"
    print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


gpus_node()
harness.Framework(lambda host: torch.from_numpy(host).cuda(), compute, lambda it: it.cpu().numpy(), take_log).main()
