# library: PyTorch
# framework: PyTorch
# copy calls: torch/storage.py torch/_utils.py:_to torch/_tensor.py:__*__ torch/_tensor_str.py
# copy calls: torch/nn/modules/module.py:to torch/nn/modules/module.py:cuda torch/nn/modules/module.py:cpu

from types import SimpleNamespace

import harness
import torch
from harness import changes, corrects, count, factor, fill, informs, lowers, outruns, pieces, pixels, use
from torch_harness import compute, layers, look_at, plain, take_log

dtype = torch.float32
pinned = torch.zeros(count, pin_memory=True)


@outruns(plain.round_trips)
def stay_on_the_gpu(steps: int) -> None:
    data = torch.from_numpy(harness.batch_of(0))

    # advice: round-trip pageable-transfer async-but-pageable hidden-staging
    # when: round-trip or goes-back-up
    # preferred
    # if !round-trip: What comes down goes up again, so the CPU may not need it at all.
    # Keep the data on the GPU between steps, and download only what the CPU reads.
    state = data.to("cuda")
    for _ in range(steps):
        state = compute(state)
    use(state.cpu())


@outruns(plain.same_upload)
def upload_once(steps: int) -> None:
    data = torch.from_numpy(harness.batch_of(0))

    # advice: duplicate-transfer
    # Upload once, and keep that on the GPU. If a step changes its input, give it a copy made on the GPU. This is right
    # only while the CPU does not change the data. In a module, use register_buffer.
    kept = data.to("cuda")
    for _ in range(steps):
        compute(kept.clone())


@outruns(plain.uploads)
def pin_the_tensor(steps: int) -> None:
    data = torch.zeros(count)

    # advice: pageable-transfer
    # when: upload, same-source, !goes-back-up
    # preferred
    # The same memory goes up step after step. If the CPU does not change it, move the upload out of the loop. If it is
    # one tensor that is changed in place, pin it once. A slice of it stays pinned, unless it has gaps.
    data = data.pin_memory()  # once, outside the loop
    for step in range(steps):
        fill(data, step)
        compute(data.to("cuda"))  # this copy blocks, so data may be changed again


@outruns(plain.uploads)
def one_pinned_source(steps: int) -> None:
    # advice: pageable-transfer pinned-unused pin-churn hidden-staging
    # when: upload, blocks
    # Pin one tensor before the loop, produce the data in it, and upload that very tensor. Calling pin_memory() in each
    # step only adds a copy. This upload blocks; with non_blocking=True, wait before you write to the tensor again. For
    # a DataLoader's batches, give it pin_memory=True.
    host = torch.empty(count, dtype=dtype, pin_memory=True)
    for step in range(steps):
        fill(host, step)  # in place, as with out= or host.numpy()
        compute(host.to("cuda"))


@outruns(plain.downloads)
def one_pinned_target(steps: int) -> None:
    state = plain.start()

    # advice: pageable-transfer pinned-unused pin-churn hidden-staging
    # when: download, blocks
    # .cpu() makes a new pageable tensor each time. Pin one tensor, and copy each result into it. This download blocks;
    # with non_blocking=True, wait before you read the tensor.
    for step in range(steps):
        result = compute(state)
        if step == 0:  # of the result's own shape and type, since copy_ would cast and broadcast in silence
            landed = torch.empty(result.shape, dtype=result.dtype, pin_memory=True)
        landed.copy_(result.detach())  # in place of .cpu(); without detach(), it would keep every step's graph
        use(landed)  # clone what you keep: the next step overwrites it


@outruns(plain.uploads)
def two_pinned_sources(steps: int) -> None:
    # advice: async-but-pageable pageable-transfer pinned-unused pin-churn hidden-staging
    # when: upload, async-but-pageable or !blocks
    # non_blocking=True needs a tensor that is pinned and contiguous: a slice with gaps, a cast or a new result is
    # packed into pageable memory first. Produce the data in a pinned tensor, send it whole, and slice or cast on the
    # GPU. The upload is then still under way when its call returns, so two tensors take turns.
    buffers = [(torch.empty(count, dtype=dtype, pin_memory=True), torch.cuda.Event()) for _ in range(2)]
    for step in range(steps):
        host, copied = buffers[step % 2]
        copied.synchronize()  # its last upload is over
        fill(host, step)
        on_gpu = host.to("cuda", non_blocking=True)
        copied.record()
        compute(on_gpu)


def download_without_waiting(steps: int) -> None:
    state = plain.start()
    for _ in range(steps):
        use(compute(state).to("cpu", non_blocking=True))
        torch.cuda.synchronize()


@outruns(plain.downloads)
@corrects(download_without_waiting, plain.downloads)
def wait_for_the_download(steps: int) -> None:
    state = plain.start()

    # advice: early-read host-buffer-race async-but-pageable pageable-transfer pinned-unused pin-churn hidden-staging
    # when: download, early-read or host-buffer-race or async-but-pageable or !blocks
    # if !early-read, !host-buffer-race: A copy_ into an ordinary tensor blocks, whatever non_blocking says. With
    #   .to("cpu", non_blocking=True), PyTorch makes a pinned one.
    # A download with non_blocking=True returns before the data has arrived. Wait for it before the CPU first reads the
    # tensor; a wait at the end of the step is too late.
    for _ in range(steps):
        landed = compute(state).detach().to("cpu", non_blocking=True)
        arrived = torch.cuda.current_stream().record_event()
        arrived.synchronize()  # before the first read; other work may go above this line
        use(landed)


def refill_without_waiting(steps: int) -> None:
    for step in range(steps):
        fill(pinned, step)
        compute(pinned.to("cuda", non_blocking=True))


@corrects(refill_without_waiting, plain.uploads)
def wait_for_the_upload(steps: int) -> None:
    # advice: host-buffer-race
    # when: upload
    # Wait for the upload before you write to its tensor again. With two tensors in turn, the wait is short.
    host, copied = torch.empty(count, dtype=dtype, pin_memory=True), torch.cuda.Event()
    for step in range(steps):
        copied.synchronize()  # the last upload is over
        fill(host, step)
        on_gpu = host.to("cuda", non_blocking=True)
        copied.record()
        compute(on_gpu)


def upload_each_piece(steps: int) -> None:
    for step in range(steps):
        compute(torch.cat([torch.as_tensor(piece).cuda() for piece in pieces(step)]))


@outruns(upload_each_piece, steps=12)
def one_upload_for_all(steps: int) -> None:
    # advice: small-transfers
    # when: upload
    # Join the pieces on the CPU, and upload them once. If you need them apart, split() them on the GPU.
    for step in range(steps):
        compute(torch.cat([torch.as_tensor(piece) for piece in pieces(step)]).to("cuda"))


@outruns(plain.small_downloads, steps=12)
def one_download_for_all(steps: int) -> None:
    state = plain.start(64)

    # advice: small-transfers
    # when: download
    # Each .item(), float() or .tolist() on a part of a tensor is a copy and a wait. Download the whole once, and index
    # that. Join separate tensors first, with torch.stack.
    for _ in range(steps):
        values = compute(state).tolist()
        use([values[at] for at in range(len(values))])


@outruns(plain.read_in_each_step, steps=300, lag_us=30)
def read_after_the_loop(steps: int) -> None:
    state = plain.start(256)

    # advice: sync-readback
    # when: download
    # Keep numbers as tensors on the GPU, and read them after the loop. .item(), float(), print, an if, and a tensor
    # given as alpha= all wait for the GPU. Where the value decides whether the loop goes on, the read must stay: make
    # it every few steps, if extra steps do no harm.
    values = []
    for _ in range(steps):
        values.append(compute(state)[0].detach().clone())  # a clone, since a later step may change it in place
    use(torch.stack(values).tolist())


@outruns(plain.number_in_each_step, steps=300, lag_us=15)
def make_numbers_on_the_gpu(steps: int) -> None:
    # advice: sync-readback
    # when: upload
    # torch.tensor(x, device="cuda") and .to("cuda") wait for all earlier work. Give an operator the Python number
    # itself, or make the tensor with torch.full, which passes it to a kernel. Upload constants before the loop.
    for step in range(steps):
        compute(torch.full((1,), factor(step), dtype=dtype, device="cuda"))


def your_loop(host: torch.Tensor, steps: int) -> None:
    harness.measure_misfit(host)
    for step in range(steps):
        fill(host, step)
        compute(host.to("cuda"))


def rounded_up_by_the_pool(steps: int) -> None:
    your_loop(torch.empty(5 * count // 8, pin_memory=True), steps)


@lowers("bytes locked in vain", rounded_up_by_the_pool)
def register_exactly(steps: int) -> None:
    shape = 5 * count // 8

    # advice: pinned-oversize partial-registration
    # if pinned-oversize: PyTorch rounds pinned tensors up to a power of two. From 2.13 on, the simplest fix is to start
    #   the program with PYTORCH_ALLOC_CONF=pinned_max_round_threshold_mb:1.
    # To lock exactly a tensor's size, register an ordinary one, with its length in bytes. cudart() returns its errors
    # and does not raise them. Once the tensor is pinned, a copy with non_blocking=True needs a wait.
    host, runtime = torch.empty(shape, dtype=dtype), torch.cuda.cudart()
    torch.cuda.check_error(runtime.cudaHostRegister(host.data_ptr(), host.nbytes, 0))
    your_loop(host, steps)
    torch.cuda.synchronize()
    torch.cuda.check_error(runtime.cudaHostUnregister(host.data_ptr()))  # before the tensor is freed


def upload_in_turn(steps: int) -> None:
    for step in range(steps):
        fill(pinned, step)
        compute(pinned.to("cuda"))


@outruns(upload_in_turn, steps=100, lag_us=160)
def upload_on_a_second_stream(steps: int) -> None:
    # advice: no-overlap
    # when: upload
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


def download_in_turn(steps: int) -> None:
    state = plain.start()
    for _ in range(steps):
        use(pinned.copy_(compute(state)))


@outruns(download_in_turn, steps=100, lag_us=160)
def download_on_a_second_stream(steps: int) -> None:
    state = plain.start()

    # advice: no-overlap
    # when: download
    # If the next step does not need what the CPU makes of a result, download it on a second stream, and read it a step
    # later.
    side, main, under_way = torch.cuda.Stream(), torch.cuda.current_stream(), []
    for step in range(steps):
        result = compute(state).detach().clone()  # a clone, if the next step changes it in place
        side.wait_stream(main)
        with torch.cuda.stream(side):
            under_way.append((result.to("cpu", non_blocking=True), side.record_event()))
        result.record_stream(side)  # or the next step could be given its memory
        while len(under_way) > (1 if step < steps - 1 else 0):
            landed, arrived = under_way.pop(0)
            arrived.synchronize()  # before the CPU reads it
            use(landed)


def cast_as_it_goes(steps: int) -> None:
    for step in range(steps):
        compute(torch.from_numpy(pixels(step)).to(device="cuda", dtype=torch.float32))


@outruns(cast_as_it_goes, steps=16)
def cast_on_the_gpu(steps: int) -> None:
    # advice: widened-upload
    # Upload the narrow tensor, and cast it on the GPU, in two calls: one .to() with both a device and a dtype casts on
    # the CPU. Scale or normalise after the cast. In a dataset, leave the samples narrow: PILToTensor, not ToTensor.
    for step in range(steps):
        narrow = torch.from_numpy(pixels(step))
        compute(narrow.to("cuda").to(torch.float32))


def upload_the_whole_table(steps: int) -> None:
    host = torch.empty(4 * count, pin_memory=True).zero_()
    table = host.to("cuda")
    harness.restart_clock()
    for step in range(steps):
        harness.change(host, step)
        look_at(table.copy_(host))


@outruns(upload_the_whole_table)
def send_the_changes(steps: int) -> None:
    table = torch.zeros(4 * count, device="cuda")

    # advice: mostly-unchanged
    # Keep the tensor on the GPU, and send only the entries that changed, with their places. If they lie together, copy
    # that slice. This is right only while no kernel writes to the GPU's copy.
    for step in range(steps):
        where, values = changes(step)  # flat indices, each once, and their new values
        table.view(-1)[torch.as_tensor(where).to("cuda")] = torch.as_tensor(values).to("cuda")
        look_at(table)


def read_in_place(steps: int) -> None:
    view = {"shape": (count,), "typestr": "<f4", "data": (pinned.data_ptr(), False), "version": 2}
    mapped = torch.as_tensor(SimpleNamespace(__cuda_array_interface__=view), device="cuda")
    for step in range(steps):
        fill(pinned, step)
        for _ in range(4):
            compute(mapped)
        torch.cuda.synchronize()


@outruns(read_in_place, steps=16)
def copy_before_reading(steps: int) -> None:
    host, passes = pinned, 4

    # advice: mapped-reread
    # Every read of host memory crosses the link again. Copy the pinned tensor to the GPU once, and give the kernels
    # that copy in place of the view. If they write to it, copy it back afterwards.
    on_gpu = torch.empty_like(host, device="cuda")
    for step in range(steps):
        fill(host, step)
        on_gpu.copy_(host)  # this copy blocks, so host may be changed again
        for _ in range(passes):
            compute(on_gpu)


def your_step(step: int) -> None:
    fill(pinned, step)
    compute(pinned.to("cuda"))


def empty_the_cache(steps: int) -> None:
    for step in range(steps):
        your_step(step)
        torch.cuda.empty_cache()


@outruns(empty_the_cache)
def keep_the_cache(steps: int) -> None:
    # advice: device-alloc-churn
    # PyTorch reuses its device memory, unless the loop calls empty_cache(), PYTORCH_NO_CUDA_MEMORY_CACHING is set, or
    # the GPU is so full that the cache must be given back. Take the call out of the loop: it frees nothing that PyTorch
    # could not have reused.
    for step in range(steps):
        your_step(step)
    torch.cuda.empty_cache()  # once, and only if something else needs the memory


def train(model: torch.nn.Module, step: int) -> None:
    model(torch.full((8, 64), float(step), device="cuda")).sum().backward()
    look_at(next(model.parameters()).grad)
    model.zero_grad()


def launch_each_kernel(steps: int) -> None:
    model = layers(64, 16)
    for step in range(steps):
        train(model, step)


@outruns(launch_each_kernel, steps=100)
def replay_a_graph(steps: int) -> None:
    model, example = layers(64, 16), torch.zeros(8, 64, device="cuda")

    # advice: launches
    # Capture the model's forward and backward passes as CUDA graphs, so that each is one launch. Its inputs must keep
    # the example's shape, it must not read a value or branch on one, and each call overwrites the last one's output.
    # Under autocast, pass cache_enabled=False. A larger batch also gives each launch more to do.
    model = torch.cuda.make_graphed_callables(model, (example,))  # once, before the loop
    for step in range(steps):
        train(model, step)


@informs
def gpus_node(_: int) -> None:
    # advice: slow-link
    # Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl --cpunodebind=N
    # --membind=N. The file named here holds the GPU's node.
    card = torch.cuda.get_device_properties(torch.cuda.current_device())
    address = f"{card.pci_domain_id:04x}:{card.pci_bus_id:02x}:{card.pci_device_id:02x}.0"
    print(f"/sys/bus/pci/devices/{address}/numa_node")

    harness.require_listed(address)


harness.main(take_log)
