// The fixes that findings show for C++. Each runs from its "fix:" comment to the next empty line.
#include <cctype>

#include "harness.cuh"

void one_pinned_buffer() {
    // fix: pageable-transfer pin-churn
    // Allocate the host buffer pinned, once, at the largest size that it needs. Produce the data in it, and
    // copy from that very pointer. Pin an array that already exists with cudaHostRegister. These copies
    // block; an Async one needs a wait before the buffer is used again.
    float* host;
    check(cudaMallocHost(&host, bytes));  // outside the loop
    for (int step = 0; step < steps; ++step) {
        fill(host, step);
        check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
        compute(device);
        check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
        use(host, count);  // copy what you keep: the next step overwrites host
    }
    check(cudaFreeHost(host));
}

void two_pinned_buffers() {
    // fix: async-but-pageable pinned-unused hidden-staging
    // Allocate the host buffers pinned, once, produce the data in them, and copy from those very pointers. An
    // asynchronous copy of pinned memory is still under way when its call returns, so wait before you write
    // to that buffer again, or read a download.
    float* host[2];
    cudaEvent_t copied[2];
    for (int turn = 0; turn < 2; ++turn) {
        check(cudaMallocHost(&host[turn], bytes));
        check(cudaEventCreateWithFlags(&copied[turn], cudaEventDisableTiming));
    }
    for (int step = 0; step < steps; ++step) {
        const int turn = step % 2;
        check(cudaEventSynchronize(copied[turn]));  // its last upload is over
        fill(host[turn], step);
        check(cudaMemcpyAsync(device, host[turn], bytes, cudaMemcpyHostToDevice, stream));
        check(cudaEventRecord(copied[turn], stream));
        compute(device, stream);
    }
    check(cudaMemcpyAsync(host[0], device, bytes, cudaMemcpyDeviceToHost, stream));
    check(cudaStreamSynchronize(stream));  // before the CPU reads it, or frees either
    use(host[0], count);
}

void wait_for_the_upload() {
    // fix: host-buffer-race
    // Wait for the copy before you write to its buffer or free it. With two buffers in turn, the wait is
    // short.
    cudaEvent_t copied;
    check(cudaEventCreateWithFlags(&copied, cudaEventDisableTiming));
    for (int step = 0; step < steps; ++step) {
        fill(pinned, step);
        check(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, stream));
        check(cudaEventRecord(copied, stream));
        compute(device, stream);
        check(cudaEventSynchronize(copied));  // before the buffer is refilled or freed
    }
}

void use_it_in_place() {
    // fix: copy-of-mapped
    // Give the kernel the mapped pointer and drop the copy; or, if you mean to copy, drop the Mapped flag.
    // The kernel then reads and writes the CPU's own buffer, so wait for it before the CPU touches that.
    float *mapped, *on_gpu;
    check(cudaHostAlloc(&mapped, bytes, cudaHostAllocMapped));
    check(cudaHostGetDevicePointer(&on_gpu, mapped, 0));
    for (int step = 0; step < steps; ++step) {
        fill(mapped, step);
        compute(on_gpu, stream);
        check(cudaStreamSynchronize(stream));  // before the CPU reads or refills it
        use(mapped, count);
    }
}

void one_copy_for_all() {
    // fix: small-transfers
    // Gather the pieces in one buffer, and copy that once.
    for (int step = 0; step < steps; ++step) {
        float* next = pinned;
        for (const auto& piece : pieces(step)) next = std::copy(piece.begin(), piece.end(), next);
        check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));  // blocks, so it is free again
        compute(device);
    }
}

void read_after_the_loop() {
    check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));

    // fix: sync-readback
    // Keep each step's value on the GPU and read them all after the loop. Pass small inputs as kernel
    // arguments. Where the value decides whether the loop goes on, the read must stay: make it every few
    // steps, if extra steps do no harm.
    float* values;
    check(cudaMalloc(&values, steps * sizeof(float)));
    for (int step = 0; step < steps; ++step) {
        compute(device);
        check(cudaMemcpyAsync(values + step, device, sizeof(float), cudaMemcpyDeviceToDevice));
    }
    check(cudaMemcpy(pinned, values, steps * sizeof(float), cudaMemcpyDeviceToHost));
    use(pinned, steps);
}

void upload_once() {
    // fix: duplicate-transfer
    // Upload once, and keep that on the GPU. If a step changes its input, give it a copy made on the GPU.
    // This is right only while the CPU does not change the data.
    float* kept;
    check(cudaMalloc(&kept, bytes));
    check(cudaMemcpy(kept, pinned, bytes, cudaMemcpyHostToDevice));
    for (int step = 0; step < steps; ++step) {
        check(cudaMemcpyAsync(device, kept, bytes, cudaMemcpyDeviceToDevice));
        compute(device);
    }
}

void stay_on_the_gpu() {
    // fix: round-trip
    // Keep the data on the GPU between steps, and download only what the CPU reads.
    check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));
    for (int step = 0; step < steps; ++step) compute(device);
    check(cudaMemcpy(pinned, device, bytes, cudaMemcpyDeviceToHost));
    use(pinned, count);
}

void register_exactly() {
    // fix: partial-registration pinned-oversize
    // Pin exactly the range that is copied: from its first byte, with its length in bytes, not elements. Once
    // it is pinned, an Async copy needs a wait.
    std::vector<float> array(count);
    check(cudaHostRegister(array.data(), array.size() * sizeof(float), cudaHostRegisterDefault));
    for (int step = 0; step < steps; ++step) {
        fill(array.data(), step);
        check(cudaMemcpyAsync(device, array.data(), bytes, cudaMemcpyHostToDevice, stream));
        check(cudaStreamSynchronize(stream));  // before the array is refilled or unregistered
        compute(device, stream);
    }
    check(cudaHostUnregister(array.data()));  // before the array is freed
}

void two_lanes() {
    // fix: no-overlap
    // If steps do not need each other's results, alternate between two streams. Each has its own pinned
    // source and its own device buffer, and is waited for before its source is refilled.
    float *host[2], *on_gpu[2];
    cudaStream_t lanes[2];
    for (int turn = 0; turn < 2; ++turn) {
        check(cudaMallocHost(&host[turn], bytes));
        check(cudaMalloc(&on_gpu[turn], bytes));
        check(cudaStreamCreate(&lanes[turn]));
    }
    for (int step = 0; step < steps; ++step) {
        const int turn = step % 2;
        check(cudaStreamSynchronize(lanes[turn]));  // this lane's last step is over
        fill(host[turn], step);
        check(cudaMemcpyAsync(on_gpu[turn], host[turn], bytes, cudaMemcpyHostToDevice, lanes[turn]));
        compute(on_gpu[turn], lanes[turn]);
    }
    check(cudaDeviceSynchronize());  // before the results are read
}

void gpus_node() {
    // fix: slow-link
    // Run `pinscope doctor`. Reseat a degraded card; for a far NUMA node, start the program with numactl
    // --cpunodebind=N --membind=N. The file named here holds the GPU's node.
    int number;
    char address[32] = {};
    check(cudaGetDevice(&number));
    check(cudaDeviceGetPCIBusId(address, sizeof address, number));
    for (char& letter : address) letter = static_cast<char>(std::tolower(letter));
    std::printf("/sys/bus/pci/devices/%s/numa_node\n", address);

    require_listed(address);
}

int main(int words, char** arguments) {
    gpus_node();
    return run_fixes({{"one_pinned_buffer", one_pinned_buffer, Feed::fresh, Read::each},
                      {"two_pinned_buffers", two_pinned_buffers, Feed::fresh, Read::last},
                      {"wait_for_the_upload", wait_for_the_upload, Feed::fresh, Read::none},
                      {"use_it_in_place", use_it_in_place, Feed::fresh, Read::each},
                      {"one_copy_for_all", one_copy_for_all, Feed::fresh, Read::none},
                      {"read_after_the_loop", read_after_the_loop, Feed::chained, Read::one_value_of_each},
                      {"upload_once", upload_once, Feed::same, Read::none},
                      {"stay_on_the_gpu", stay_on_the_gpu, Feed::chained, Read::last},
                      {"register_exactly", register_exactly, Feed::fresh, Read::none},
                      {"two_lanes", two_lanes, Feed::fresh, Read::none}},
                     words > 1 && arguments[1] == std::string("--compare"));
}
