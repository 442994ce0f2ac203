// An upload and a download at once. Two kernels would take turns, as each fills the GPU, so one does both.
#include "common.cuh"

extern "C" __global__ void both_ways_kernel(const unsigned* host_in, unsigned* device_in,
                                            const unsigned* device_out, unsigned* host_out, size_t n) {
    copy_four_words(host_in, device_in, n);
    copy_four_words(device_out, host_out, n);
}
