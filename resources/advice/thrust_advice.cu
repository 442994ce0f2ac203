// library: Thrust
// framework: C++

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/mr/allocator.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/reduce.h>

#include <cub/device/device_reduce.cuh>

#include "harness.cuh"

using Vector = thrust::device_vector<float>;

void compute(Vector& on_gpu) {
    compute(on_gpu.data().get(), nullptr, static_cast<int>(on_gpu.size()));
}

void round_trips(int steps) {
    thrust::host_vector<float> host(pinned, pinned + count);
    Vector on_gpu(count);
    for (int step = 0; step < steps; ++step) {
        on_gpu = host;
        compute(on_gpu);
        host = on_gpu;
    }
    use(host.data(), count);
}

void stay_on_the_gpu(int steps) {
    thrust::host_vector<float> host(pinned, pinned + count);

    // advice: round-trip duplicate-transfer pageable-transfer async-but-pageable
    // when: inside=*:*thrust::* or inside=thrust/*, round-trip or duplicate-transfer or goes-back-up
    // preferred
    // Each assignment between a host vector and a device vector is a copy. Keep the device vector between
    // steps, pass it by reference, and assign only when the CPU has changed the data or is about to read it.
    thrust::device_vector<float> on_gpu = host;
    for (int step = 0; step < steps; ++step) compute(on_gpu);
    host = on_gpu;

    use(host.data(), count);
}

void uploads(int steps) {
    thrust::host_vector<float> host(count);
    Vector on_gpu(count);
    for (int step = 0; step < steps; ++step) {
        fill(host.data(), step);
        on_gpu = host;
        compute(on_gpu);
    }
}

void pin_the_source(int steps) {
    thrust::host_vector<float> host(count);
    Vector on_gpu(count);

    // advice: pageable-transfer async-but-pageable pinned-unused
    // when: upload, inside=*:*thrust::* or inside=thrust/*
    // A host_vector is pageable, like a std::vector. Pin its storage once, and do not resize it afterwards.
    // thrust::copy blocks, so no wait is needed.
    check(cudaHostRegister(host.data(), host.size() * sizeof host[0], cudaHostRegisterDefault));
    for (int step = 0; step < steps; ++step) {
        fill(host.data(), step);
        thrust::copy(host.begin(), host.end(), on_gpu.begin());
        compute(on_gpu);
    }
    check(cudaHostUnregister(host.data()));  // before the vector goes
}

void downloads(int steps) {
    Vector on_gpu(count);
    for (int step = 0; step < steps; ++step) {
        compute(on_gpu);
        const thrust::host_vector<float> landed = on_gpu;
        use(landed.data(), count);
    }
}

void pin_the_target(int steps) {
    Vector on_gpu(count);

    // advice: pageable-transfer async-but-pageable pinned-unused
    // when: download, inside=*:*thrust::* or inside=thrust/*
    // A host_vector is pageable, like a std::vector. Make one before the loop, pin its storage, and copy into
    // that. thrust::copy blocks, so no wait is needed.
    thrust::host_vector<float> landed(on_gpu.size());
    check(cudaHostRegister(landed.data(), landed.size() * sizeof landed[0], cudaHostRegisterDefault));
    for (int step = 0; step < steps; ++step) {
        compute(on_gpu);
        thrust::copy(on_gpu.begin(), on_gpu.end(), landed.begin());
        use(landed.data(), count);
    }
    check(cudaHostUnregister(landed.data()));  // before the vector goes
}

void write_each_element(int steps) {
    Vector on_gpu(64);
    for (int step = 0; step < steps; ++step) {
        for (int at = 0; at < 64; ++at) on_gpu[at] = factor(step + at);
        compute(on_gpu);
    }
}

void one_upload_for_all(int steps) {
    Vector on_gpu(64);
    for (int step = 0; step < steps; ++step) {
        // advice: small-transfers
        // when: upload, inside=*:*thrust::* or inside=thrust/*
        // Each assignment to a device vector's element, and each push_back, is a copy. Fill a host vector,
        // and assign that once.
        thrust::host_vector<float> host(on_gpu.size());
        for (int at = 0; at < static_cast<int>(host.size()); ++at) host[at] = factor(step + at);
        on_gpu = host;

        compute(on_gpu);
    }
}

void read_each_element(int steps) {
    Vector on_gpu(pinned, pinned + 64);
    for (int step = 0; step < steps; ++step) {
        compute(on_gpu);
        for (int at = 0; at < 64; ++at) {
            const float value = on_gpu[at];
            use(&value, 1);
        }
    }
}

void one_download_for_all(int steps) {
    Vector on_gpu(pinned, pinned + 64);
    for (int step = 0; step < steps; ++step) {
        compute(on_gpu);

        // advice: small-transfers
        // when: download, inside=*:*thrust::* or inside=thrust/*
        // Each read of a device vector's element is a copy. Copy the range that you read to a host vector, in
        // one go, and read that.
        const thrust::host_vector<float> landed(on_gpu.begin(), on_gpu.end());
        for (const float& value : landed) use(&value, 1);
    }
}

void reduce_in_each_step(int steps) {
    Vector on_gpu(pinned, pinned + 1024);
    std::vector<float> sums;
    for (int step = 0; step < steps; ++step) {
        compute(on_gpu);
        sums.push_back(thrust::reduce(on_gpu.begin(), on_gpu.end()));
    }
    use(sums.data(), steps);
}

void reduce_on_the_gpu(int steps) {
    Vector on_gpu(pinned, pinned + 1024);

    // advice: sync-readback
    // when: download, inside=*:*thrust::* or inside=thrust/*, inside=*:*reduce*
    // thrust::reduce hands its result to the CPU, so it waits, and has no setting to do otherwise. CUB's
    // <cub/device/device_reduce.cuh> leaves it on the GPU: read them all after the loop. Where the value
    // decides whether the loop goes on, make the read every few steps, if extra steps do no harm.
    thrust::device_vector<float> sums(steps);
    size_t room = 0;
    check(cub::DeviceReduce::Sum(nullptr, room, on_gpu.begin(), sums.begin(), on_gpu.size()));
    thrust::device_vector<char> scratch(room);
    for (int step = 0; step < steps; ++step) {
        compute(on_gpu);
        check(cub::DeviceReduce::Sum(scratch.data().get(), room, on_gpu.begin(), sums.begin() + step,
                                     on_gpu.size()));
    }
    const thrust::host_vector<float> landed = sums;

    use(landed.data(), steps);
}

void your_step(Vector& on_gpu, int step) {
    fill(pinned, step, 1024);
    thrust::copy_n(pinned, 1024, on_gpu.begin());
    compute(on_gpu.data().get(), nullptr, 1024);
}

void allocate_in_each_step(int steps) {
    for (int step = 0; step < steps; ++step) {
        Vector on_gpu(count);
        your_step(on_gpu, step);
        const float sum = thrust::reduce(on_gpu.begin(), on_gpu.begin() + 1024);
        use(&sum, 1);
    }
}

void allocate_once(int steps) {
    constexpr int length = 1024;

    // advice: device-alloc-churn
    // when: inside=*:*thrust::* or inside=thrust/*
    // Each new device_vector allocates, as do algorithms such as reduce and sort, and each free waits for the
    // GPU. Make the vectors before the loop, and give the algorithms a pool, from thrust/mr's allocator.h,
    // disjoint_pool.h and new.h.
    using Pool = thrust::mr::disjoint_unsynchronized_pool_resource<thrust::device_memory_resource,
                                                                   thrust::mr::new_delete_resource>;
    Pool pool;
    thrust::mr::allocator<char, Pool> scratch(&pool);
    thrust::device_vector<float> on_gpu(count);
    for (int step = 0; step < steps; ++step) {
        your_step(on_gpu, step);
        const float sum = thrust::reduce(thrust::cuda::par(scratch), on_gpu.begin(), on_gpu.begin() + length);
        use(&sum, 1);
    }
}

int main(int words, char** arguments) {
    return harness::main(
        words, arguments,
        {outruns(NAMED(stay_on_the_gpu), NAMED(round_trips), 16),
         outruns(NAMED(pin_the_source), NAMED(uploads)), outruns(NAMED(pin_the_target), NAMED(downloads), 24),
         outruns(NAMED(one_upload_for_all), NAMED(write_each_element), 16),
         outruns(NAMED(one_download_for_all), NAMED(read_each_element), 16),
         outruns(NAMED(reduce_on_the_gpu), NAMED(reduce_in_each_step), 200),
         outruns(NAMED(allocate_once), NAMED(allocate_in_each_step))});
}
