// Movement alone, device to host. In the mapped modes this kernel pushes the words across the link.
#include "common.cuh"

extern "C" __global__ void download_kernel(const unsigned* device, unsigned* host, size_t n) {
    copy_four_words(device, host, n);
}
