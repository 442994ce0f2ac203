// library: C++
// framework: C++
// copy calls: cuda_runtime*.h

#include <cctype>
#include <cstdint>
#include <cstring>

#include "harness.cuh"

void round_trips(int steps) {
    std::vector<float> host(pinned, pinned + count);
    for (int step = 0; step < steps; ++step) {
        check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
        compute(device);
        check(cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost));
    }
    use(host.data(), count);
}

void stay_on_the_gpu(int steps) {
    std::vector<float> host(pinned, pinned + count);

    // advice: round-trip pageable-transfer async-but-pageable hidden-staging
    // when: round-trip or goes-back-up
    // preferred
    // if !round-trip: What comes down goes up again, so the CPU may not need it at all.
    // Keep the data on the GPU between steps, and download only what the CPU reads.
    check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
    for (int step = 0; step < steps; ++step) compute(device);
    check(cudaMemcpy(host.data(), device, bytes, cudaMemcpyDeviceToHost));
    use(host.data(), count);
}

void same_upload(int steps) {
    for (int step = 0; step < steps; ++step) {
        check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));
        compute(device);
    }
}

void upload_once(int steps) {
    const float* host = pinned;

    // advice: duplicate-transfer
    // Upload once, and keep that on the GPU. If a step changes its input, give it a copy made on the GPU.
    // This is right only while the CPU does not change the data.
    float* kept;
    check(cudaMalloc(&kept, bytes));
    check(cudaMemcpy(kept, host, bytes, cudaMemcpyHostToDevice));
    for (int step = 0; step < steps; ++step) {
        check(cudaMemcpyAsync(device, kept, bytes, cudaMemcpyDeviceToDevice));
        compute(device);
    }
    check(cudaFree(kept));
}

void uploads(int steps) {
    std::vector<float> host(count);
    for (int step = 0; step < steps; ++step) {
        fill(host.data(), step);
        check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
        compute(device);
    }
}

void pin_in_each_step(int steps) {
    for (int step = 0; step < steps; ++step) {
        float* host;
        check(cudaMallocHost(&host, bytes));
        fill(host, step);
        check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
        compute(device);
        check(cudaFreeHost(host));
    }
}

void one_pinned_source(int steps) {
    std::vector<float> host(count);

    // advice: pageable-transfer async-but-pageable pinned-unused pin-churn hidden-staging
    // when: upload, !call=*Async*
    // if same-source, !goes-back-up: If the CPU does not change the data, move its upload out of the loop.
    // Pin the source once, and upload from that very pointer. cudaHostRegister pins an array that exists,
    // which must then not be resized; cudaMallocHost makes a new one. This copy blocks; an Async one needs a
    // wait before you write to the array again.
    check(cudaHostRegister(host.data(), bytes, cudaHostRegisterDefault));  // outside the loop
    for (int step = 0; step < steps; ++step) {
        fill(host.data(), step);
        check(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
        compute(device);
    }
    check(cudaHostUnregister(host.data()));  // before the array is freed
}

void downloads(int steps) {
    std::vector<float> landed(count);
    for (int step = 0; step < steps; ++step) {
        compute(device);
        check(cudaMemcpy(landed.data(), device, bytes, cudaMemcpyDeviceToHost));
        use(landed.data(), count);
    }
}

void one_pinned_target(int steps) {
    std::vector<float> landed(count);

    // advice: pageable-transfer async-but-pageable pinned-unused pin-churn hidden-staging
    // when: download, !call=*Async*
    // Pin the target once, and download to that very pointer. cudaHostRegister pins an array that exists,
    // which must then not be resized; cudaMallocHost makes a new one. This copy blocks; an Async one needs a
    // wait before you read the array.
    check(cudaHostRegister(landed.data(), bytes, cudaHostRegisterDefault));  // outside the loop
    for (int step = 0; step < steps; ++step) {
        compute(device);
        check(cudaMemcpy(landed.data(), device, bytes, cudaMemcpyDeviceToHost));
        use(landed.data(), count);  // copy what you keep: the next step overwrites it
    }
    check(cudaHostUnregister(landed.data()));  // before the array is freed
}

void two_pinned_sources(int steps) {
    // advice: async-but-pageable pageable-transfer pinned-unused pin-churn hidden-staging
    // when: upload, call=*Async*
    // Allocate the sources pinned, once, produce the data in them, and upload from those very pointers. The
    // copy is then still under way when its call returns, so two buffers take turns.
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
    check(cudaStreamSynchronize(stream));  // before either is freed
    for (float* buffer : host) check(cudaFreeHost(buffer));
}

void download_without_waiting(int steps) {
    for (int step = 0; step < steps; ++step) {
        compute(device, stream);
        check(cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream));
        use(pinned, count);
        check(cudaStreamSynchronize(stream));
    }
}

void wait_for_the_download(int steps) {
    // advice: early-read host-buffer-race async-but-pageable pageable-transfer pinned-unused pin-churn
    // advice: hidden-staging
    // when: download, early-read or host-buffer-race or call=*Async*
    // Into pinned memory, and only then, an asynchronous download returns before the data has arrived. Wait
    // for it before the CPU first reads the buffer, or frees it; a wait at the end of the step is too late.
    float* landed;
    check(cudaMallocHost(&landed, bytes));  // outside the loop
    for (int step = 0; step < steps; ++step) {
        compute(device, stream);
        check(cudaMemcpyAsync(landed, device, bytes, cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));  // before the first read; other work may go above this line
        use(landed, count);
    }
    check(cudaFreeHost(landed));
}

void refill_without_waiting(int steps) {
    for (int step = 0; step < steps; ++step) {
        fill(pinned, step);
        check(cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, stream));
        compute(device, stream);
    }
}

void wait_for_the_upload(int steps) {
    // advice: host-buffer-race
    // when: upload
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

void copy_mapped_memory(int steps) {
    float* mapped;
    check(cudaHostAlloc(&mapped, bytes, cudaHostAllocMapped));
    for (int step = 0; step < steps; ++step) {
        fill(mapped, step);
        check(cudaMemcpy(device, mapped, bytes, cudaMemcpyHostToDevice));
        compute(device);
        check(cudaMemcpy(mapped, device, bytes, cudaMemcpyDeviceToHost));
        use(mapped, count);
    }
    check(cudaFreeHost(mapped));
}

void use_it_in_place(int steps) {
    keep_kernels_short();

    // advice: copy-of-mapped
    // Give the kernel the mapped pointer and drop the copy. It then reads and writes the CPU's own buffer,
    // so wait for it before the CPU touches that. If it reads the buffer more than once, keep the copy, and
    // drop the Mapped flag.
    float *mapped, *on_gpu;
    check(cudaHostAlloc(&mapped, bytes, cudaHostAllocMapped));
    check(cudaHostGetDevicePointer(&on_gpu, mapped, 0));
    for (int step = 0; step < steps; ++step) {
        fill(mapped, step);
        compute(on_gpu, stream);
        check(cudaStreamSynchronize(stream));  // before the CPU reads or refills it
        use(mapped, count);
    }
    check(cudaFreeHost(mapped));
}

constexpr int piece_count = 64, piece_size = 64, all_pieces = piece_count * piece_size;

std::vector<std::vector<float>> pieces(int step) {
    std::vector<std::vector<float>> all;
    for (int piece = 0; piece < piece_count; ++piece) all.emplace_back(piece_size, factor(step) + piece);
    return all;
}

void upload_each_piece(int steps) {
    for (int step = 0; step < steps; ++step) {
        float* next = device;
        for (const auto& piece : pieces(step)) {
            check(cudaMemcpy(next, piece.data(), piece.size() * sizeof(float), cudaMemcpyHostToDevice));
            next += piece.size();
        }
        compute(device, nullptr, all_pieces);
    }
}

void one_upload_for_all(int steps) {
    for (int step = 0; step < steps; ++step) {
        // advice: small-transfers
        // when: upload
        // Gather the pieces in one buffer, and upload that once. This copy blocks, so the buffer is free
        // again.
        float* next = pinned;
        for (const auto& piece : pieces(step)) next = std::copy(piece.begin(), piece.end(), next);
        check(cudaMemcpy(device, pinned, (next - pinned) * sizeof(float), cudaMemcpyHostToDevice));

        compute(device, nullptr, all_pieces);
    }
}

void download_each_piece(int steps) {
    for (int step = 0; step < steps; ++step) {
        compute(device, nullptr, all_pieces);
        for (int first = 0; first < all_pieces; first += piece_size) {
            check(cudaMemcpy(pinned, device + first, piece_size * sizeof(float), cudaMemcpyDeviceToHost));
            use(pinned, piece_size);
        }
    }
}

void one_download_for_all(int steps) {
    for (int step = 0; step < steps; ++step) {
        compute(device, nullptr, all_pieces);

        // advice: small-transfers
        // when: download
        // Have the kernels write the pieces into one device buffer, download that once, and pick them out.
        check(cudaMemcpy(pinned, device, piece_count * piece_size * sizeof(float), cudaMemcpyDeviceToHost));
        for (int piece = 0; piece < piece_count; ++piece) use(pinned + piece * piece_size, piece_size);
    }
}

void compute_one(float* value) {
    compute(value, nullptr, 1);
}

void read_in_each_step(int steps) {
    std::vector<float> values(steps);
    for (float& value : values) {
        compute_one(device);
        check(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    }
    use(values.data(), steps);
}

void read_after_the_loop(int steps) {
    // advice: sync-readback
    // when: download
    // Keep each step's value on the GPU, and read them all after the loop. Where the value decides whether
    // the loop goes on, the read must stay: make it every few steps, if extra steps do no harm.
    float* values;
    check(cudaMalloc(&values, steps * sizeof(float)));
    for (int step = 0; step < steps; ++step) {
        compute_one(device);
        check(cudaMemcpyAsync(values + step, device, sizeof(float), cudaMemcpyDeviceToDevice));
    }
    check(cudaMemcpy(pinned, values, steps * sizeof(float), cudaMemcpyDeviceToHost));
    use(pinned, steps);

    check(cudaFree(values));
}

void number_in_each_step(int steps) {
    for (int step = 0; step < steps; ++step) {
        *pinned = factor(step);
        check(cudaMemcpy(device, pinned, sizeof(float), cudaMemcpyHostToDevice));
        compute_one(device);
    }
}

void upload_before_the_loop(int steps) {
    // advice: sync-readback
    // when: upload
    // Pass small inputs to the kernel by value, in a struct if need be. Where they must be in device memory,
    // upload those of all steps at once.
    for (int step = 0; step < steps; ++step) pinned[step] = factor(step);
    check(cudaMemcpy(device, pinned, steps * sizeof(float), cudaMemcpyHostToDevice));
    for (int step = 0; step < steps; ++step) compute_one(device + step);
}

bool is_locked(const float* address) {
    cudaPointerAttributes attributes;
    check(cudaPointerGetAttributes(&attributes, address));
    return attributes.type == cudaMemoryTypeHost;
}

/// Also counts the pages that are locked and not copied, or copied and not locked.
void your_loop(float* host, int steps) {
    constexpr int page = 1024;
    run.measured = 0;
    for (int at = 0; at < 2 * count; at += page) run.measured += is_locked(host + at) != (at < count);
    for (int step = 0; step < steps; ++step) {
        fill(host, step);
        check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
        compute(device);
    }
}

void with_a_range_pinned(int first, int length, int steps) {
    std::vector<float> array(2 * count);
    check(cudaHostRegister(array.data() + first, length * sizeof(float), cudaHostRegisterDefault));
    your_loop(array.data(), steps);
    check(cudaHostUnregister(array.data() + first));
}

void pin_a_part(int steps) {
    with_a_range_pinned(count / 2, count / 2, steps);
}

void pin_too_much(int steps) {
    with_a_range_pinned(0, 2 * count, steps);
}

void register_exactly(int steps) {
    std::vector<float> array(2 * count);

    // advice: partial-registration pinned-oversize
    // Pin exactly the range that is copied: from its first byte, with its length in bytes, not elements. Once
    // it is pinned, an Async copy needs a wait.
    check(cudaHostRegister(array.data(), count * sizeof(float), cudaHostRegisterDefault));
    your_loop(array.data(), steps);
    check(cudaDeviceSynchronize());
    check(cudaHostUnregister(array.data()));  // before the array is freed
}

/// Two of each, as a program that has streams already holds them.
float *sources[2], *targets[2], *on_gpu[2];
cudaStream_t lanes[2];

void prepare_lanes() {
    for (int turn = 0; turn < 2; ++turn) {
        if (lanes[turn] == nullptr) {
            check(cudaMallocHost(&sources[turn], bytes));
            targets[turn] = sources[turn];
            check(cudaMalloc(&on_gpu[turn], bytes));
            check(cudaStreamCreate(&lanes[turn]));
        }
        fill(sources[turn], turn);
        check(cudaMemcpy(on_gpu[turn], sources[turn], bytes, cudaMemcpyHostToDevice));
    }
    restart_clock();
}

void upload_in_turn(int steps) {
    for (int step = 0; step < steps; ++step) {
        fill(pinned, step);
        check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));
        compute(device);
    }
}

void upload_on_the_default_stream(int steps) {
    prepare_lanes();
    for (int step = 0; step < steps; ++step) {
        fill(pinned, step);
        check(cudaMemcpy(on_gpu[step % 2], pinned, bytes, cudaMemcpyHostToDevice));
        compute(on_gpu[step % 2], lanes[step % 2]);
    }
}

void upload_in_two_lanes(int steps) {
    prepare_lanes();

    // advice: no-overlap default-stream-barrier
    // when: upload
    // if no-overlap: If steps do not need each other's results, alternate between two streams.
    // if default-stream-barrier: A copy on the default stream waits for all others, as they do for it.
    // Give each stream its own uploads, its own source from cudaMallocHost and its own device buffer, and
    // wait for it before its source is refilled.
    for (int step = 0; step < steps; ++step) {
        const int turn = step % 2;
        check(cudaStreamSynchronize(lanes[turn]));  // this lane's last step is over
        fill(sources[turn], step);
        check(cudaMemcpyAsync(on_gpu[turn], sources[turn], bytes, cudaMemcpyHostToDevice, lanes[turn]));
        compute(on_gpu[turn], lanes[turn]);
    }
    check(cudaDeviceSynchronize());  // before the results are read
}

void download_after(int steps, bool has_lanes) {
    prepare_lanes();
    for (int step = 0; step < steps; ++step) {
        compute(on_gpu[step % 2], has_lanes ? lanes[step % 2] : nullptr);
        check(cudaMemcpy(pinned, on_gpu[step % 2], bytes, cudaMemcpyDeviceToHost));
        use(pinned, count);
    }
}

void download_in_turn(int steps) {
    download_after(steps, false);
}

void download_on_the_default_stream(int steps) {
    download_after(steps, true);
}

void download_in_two_lanes(int steps) {
    prepare_lanes();

    // advice: no-overlap default-stream-barrier
    // when: download
    // if no-overlap: If steps do not need each other's results, alternate between two streams.
    // if default-stream-barrier: A copy on the default stream waits for all others, as they do for it.
    // Give each stream its own downloads, its own target from cudaMallocHost and its own device buffer,
    // and read a result when its stream's turn comes again.
    for (int step = 0; step < steps + 2; ++step) {
        const int turn = step % 2;
        check(cudaStreamSynchronize(lanes[turn]));  // this lane's last step is over
        if (step >= 2) use(targets[turn], count);   // the result of two steps ago
        if (step >= steps) continue;
        compute(on_gpu[turn], lanes[turn]);
        check(cudaMemcpyAsync(targets[turn], on_gpu[turn], bytes, cudaMemcpyDeviceToHost, lanes[turn]));
    }
}

const uint8_t* pixels(int step) {
    static const auto all = [] {
        std::vector<uint8_t> made(count + 1024);
        for (size_t at = 0; at < made.size(); ++at) made[at] = at % 251;
        return made;
    }();
    return all.data() + (13 * run.number + step) % 1024;
}

void widened_uploads(int steps) {
    for (int step = 0; step < steps; ++step) {
        std::copy_n(pixels(step), count, pinned);
        check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));
        compute(device);
    }
}

// advice: widened-upload
// Upload the narrow data, and cast it on the GPU. Better still, have your own kernel take the narrow type.
__global__ void widen(float* wide, const uint8_t* narrow, int count) {
    const int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) wide[at] = narrow[at];
}
void cast_on_the_gpu(int steps) {
    uint8_t* narrow;
    check(cudaMalloc(&narrow, count));
    for (int step = 0; step < steps; ++step) {
        check(cudaMemcpy(narrow, pixels(step), count, cudaMemcpyHostToDevice));
        widen<<<(count + 255) / 256, 256>>>(device, narrow, count);
        compute(device);
    }
    check(cudaFree(narrow));
}

struct Stretch {
    int first, length;
};

std::vector<Stretch> change(float* host, int step) {
    const Stretch changed{step % samples * (count / samples), 64};
    std::fill_n(host + changed.first, changed.length, factor(step + 1));
    return {changed};
}

void look_at(float* data) {
    compute(data, nullptr, count, 0);
}

void upload_the_whole_table(int steps) {
    for (int step = 0; step < steps; ++step) {
        change(pinned, step);
        check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));
        look_at(device);
    }
}

void send_the_changes(int steps) {
    float* host = pinned;

    // advice: mostly-unchanged
    // Keep the buffer on the GPU, note which stretches the CPU changes, and send only those. If they are
    // many, upload their indices and values, and have a kernel store them. This is right only while no other
    // kernel writes to it.
    for (int step = 0; step < steps; ++step) {
        for (const auto [first, length] : change(host, step))
            check(cudaMemcpy(device + first, host + first, length * sizeof(float), cudaMemcpyHostToDevice));
        look_at(device);
    }
}

constexpr int rows = count / 8;

void upload_row_by_row(int steps) {
    for (int step = 0; step < steps; ++step) {
        fill(pinned, step, 2 * rows);
        check(cudaMemcpy2D(device, 4, pinned, 8, 4, rows, cudaMemcpyHostToDevice));
        compute(device, nullptr, rows);
    }
}

void pack_then_upload(int steps) {
    constexpr size_t width = 4, pitch = 8, height = rows;
    const char* source = reinterpret_cast<const char*>(pinned);
    char* packed = reinterpret_cast<char*>(pinned + count / 2);
    for (int step = 0; step < steps; ++step) {
        fill(pinned, step, 2 * rows);

        // advice: narrow-rows
        // when: upload
        // A 2D copy pays for every row. Pack the rows on the CPU, into a buffer from cudaMallocHost, and
        // upload that flat. If the gaps are on the GPU's side, have a kernel spread the rows out there. Make
        // width a constant, so that the compiler can inline the memcpy.
        for (size_t row = 0; row < height; ++row)
            std::memcpy(packed + row * width, source + row * pitch, width);
        check(cudaMemcpy(device, packed, height * width, cudaMemcpyHostToDevice));  // blocks: packed is free

        compute(device, nullptr, rows);
    }
}

void download_row_by_row(int steps) {
    for (int step = 0; step < steps; ++step) {
        compute(device, nullptr, 2 * rows);
        check(cudaMemcpy2D(pinned, 4, device, 8, 4, rows, cudaMemcpyDeviceToHost));
        use(pinned, rows);
    }
}

// advice: narrow-rows
// when: download
// A 2D copy pays for every row. Pack the rows on the GPU, and download them flat. If the gaps are on the
// CPU's side, spread the rows out there afterwards.
__global__ void pack(char* packed, const char* source, size_t pitch, size_t width, size_t height) {
    const size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (at < width * height) packed[at] = source[at / width * pitch + at % width];
}
void pack_then_download(void* landed, char* scratch, const void* source, size_t pitch, size_t width,
                        size_t height) {
    pack<<<(width * height + 255) / 256, 256>>>(scratch, static_cast<const char*>(source), pitch, width,
                                                height);
    check(cudaMemcpy(landed, scratch, width * height, cudaMemcpyDeviceToHost));  // scratch: device memory
}

void pack_then_download(int steps) {
    for (int step = 0; step < steps; ++step) {
        compute(device, nullptr, 2 * rows);
        pack_then_download(pinned, reinterpret_cast<char*>(device + count / 2), device, 8, 4, rows);
        use(pinned, rows);
    }
}

constexpr int passes = 4;

void read_in_place(int steps) {
    for (int step = 0; step < steps; ++step) {
        fill(pinned, step);
        for (int pass = 0; pass < passes; ++pass) compute(pinned);
        check(cudaDeviceSynchronize());
    }
}

void copy_before_reading(int steps) {
    float* host = pinned;

    // advice: mapped-reread
    // Every read of host memory crosses the link again. Copy the buffer to the GPU once, and give the kernels
    // that copy. If they write to it, copy it back afterwards. Drop the Mapped flag, which now says the wrong
    // thing.
    for (int step = 0; step < steps; ++step) {
        fill(host, step);
        check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));  // blocks, so host is free again
        for (int pass = 0; pass < passes; ++pass) compute(device);
    }
}

void your_step(float* buffer, int step) {
    fill(pinned, step);
    check(cudaMemcpy(buffer, pinned, bytes, cudaMemcpyHostToDevice));
    compute(buffer);
}

void allocate_in_each_step(int steps) {
    for (int step = 0; step < steps; ++step) {
        float* buffer;
        check(cudaMalloc(&buffer, bytes));
        your_step(buffer, step);
        check(cudaFree(buffer));
    }
}

void allocate_once(int steps) {
    // advice: device-alloc-churn
    // cudaMalloc is slow, and cudaFree waits for the GPU. Allocate before the loop, at the largest size, and
    // reuse that.
    float* buffer;
    check(cudaMalloc(&buffer, bytes));
    for (int step = 0; step < steps; ++step) your_step(buffer, step);
    check(cudaFree(buffer));
}

/// Goes by the driver's flag, since a virtual machine may ignore it and read such memory at full speed.
void download_into(float* landed, int steps) {
    unsigned flags;
    check(cudaHostGetFlags(&flags, landed));
    run.measured = (flags & cudaHostAllocWriteCombined) != 0 ? bytes : 0;
    for (int step = 0; step < steps; ++step) {
        compute(device);
        check(cudaMemcpy(landed, device, bytes, cudaMemcpyDeviceToHost));
        use(landed, count);
    }
    check(cudaFreeHost(landed));
}

void write_combined(int steps) {
    float* landed;
    check(cudaHostAlloc(&landed, bytes, cudaHostAllocWriteCombined));
    download_into(landed, steps);
}

void ordinary_pinned_target(int steps) {
    // advice: write-combined-read
    // The CPU reads write-combined memory without its cache. Give downloads ordinary pinned memory, and keep
    // cudaHostAllocWriteCombined for buffers that the CPU only writes.
    float* landed;
    check(cudaHostAlloc(&landed, bytes, cudaHostAllocDefault));

    download_into(landed, steps);
}

__global__ void add_one(float* value) {
    *value += 1;
}

void your_kernels(cudaStream_t lane) {
    for (int kernel = 0; kernel < 50; ++kernel) add_one<<<1, 1, 0, lane>>>(device);
}

void launch_each_kernel(int steps) {
    for (int step = 0; step < steps; ++step) your_kernels(stream);
    compute_one(device);
}

void replay_a_graph(int steps) {
    // advice: launches
    // Capture a step as a CUDA graph, so that it is one launch. It must use a stream that you created, with
    // no wait or blocking copy inside. Its arguments are fixed, so keep what changes in device memory.
    cudaGraph_t graph;
    cudaGraphExec_t step_graph;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    your_kernels(stream);  // only recorded, not run
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&step_graph, graph));
    for (int step = 0; step < steps; ++step) check(cudaGraphLaunch(step_graph, stream));

    compute_one(device);
    check(cudaGraphExecDestroy(step_graph));
    check(cudaGraphDestroy(graph));
}

void gpus_node(int) {
    // advice: slow-link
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
    return harness::main(
        words, arguments,
        {outruns(NAMED(stay_on_the_gpu), NAMED(round_trips), 16),
         outruns(NAMED(upload_once), NAMED(same_upload)),
         outruns(NAMED(one_pinned_source), NAMED(uploads)),
         outruns(NAMED(one_pinned_source), NAMED(pin_in_each_step), 8),
         outruns(NAMED(one_pinned_target), NAMED(downloads)),
         outruns(NAMED(two_pinned_sources), NAMED(uploads), 48),
         outruns(NAMED(wait_for_the_download), NAMED(downloads)),
         corrects(NAMED(wait_for_the_download), NAMED(download_without_waiting), NAMED(downloads)),
         corrects(NAMED(wait_for_the_upload), NAMED(refill_without_waiting), NAMED(uploads)),
         outruns(NAMED(use_it_in_place), NAMED(copy_mapped_memory), 64),
         outruns(NAMED(one_upload_for_all), NAMED(upload_each_piece)),
         outruns(NAMED(one_download_for_all), NAMED(download_each_piece)),
         outruns(NAMED(read_after_the_loop), NAMED(read_in_each_step), 500),
         outruns(NAMED(upload_before_the_loop), NAMED(number_in_each_step), 500),
         lowers(NAMED(register_exactly), NAMED(pin_a_part), "pages left unlocked"),
         lowers(NAMED(register_exactly), NAMED(pin_too_much), "pages locked in vain"),
         outruns(NAMED(upload_in_two_lanes), NAMED(upload_in_turn), 48, 160),
         outruns(NAMED(upload_in_two_lanes), NAMED(upload_on_the_default_stream), 24, 500),
         outruns(NAMED(download_in_two_lanes), NAMED(download_in_turn), 48, 160),
         outruns(NAMED(download_in_two_lanes), NAMED(download_on_the_default_stream), 24, 500),
         outruns(NAMED(cast_on_the_gpu), NAMED(widened_uploads), 16),
         outruns(NAMED(send_the_changes), NAMED(upload_the_whole_table)),
         outruns(NAMED(pack_then_upload), NAMED(upload_row_by_row), 16),
         outruns(NAMED(pack_then_download), NAMED(download_row_by_row), 16),
         outruns(NAMED(copy_before_reading), NAMED(read_in_place), 16),
         outruns(NAMED(allocate_once), NAMED(allocate_in_each_step)),
         lowers(NAMED(ordinary_pinned_target), NAMED(write_combined), "write-combined bytes"),
         outruns(NAMED(replay_a_graph), NAMED(launch_each_kernel), 100),
         informs(NAMED(gpus_node))});
}
