// Movement alone, host to device. The copying modes use the copy engine and launch nothing;
// mapped memory has no copy call, so this kernel pulls the words across the link itself.
#include "common.cuh"

extern "C" __global__ void upload_kernel(const unsigned* host, unsigned* device, size_t n) {
    copy_four_words(host, device, n);
}
