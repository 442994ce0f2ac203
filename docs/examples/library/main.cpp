#include <algorithm>
#include <iostream>
#include <pinscope/cuda/context.hpp>
#include <pinscope/cuda/error.hpp>
#include <pinscope/cuda/module.hpp>
#include <pinscope/cuda/staged_copier.hpp>
#include <vector>

using namespace pinscope;

// out[i] = 2 * in[i], as `nvcc -ptx` would write it. A cubin or a fatbin loads in the same way.
constexpr const char* ptx = R"(
.version 7.0
.target sm_75
.address_size 64
.visible .entry scale(.param .u64 in, .param .u64 out, .param .u64 n) {
    .reg .b32 %block, %width, %thread, %index;
    .reg .b64 %i, %n, %from, %to;
    .reg .f32 %value;
    .reg .pred %is_past;
    mov.u32 %block, %ctaid.x;
    mov.u32 %width, %ntid.x;
    mov.u32 %thread, %tid.x;
    mad.lo.u32 %index, %block, %width, %thread;
    cvt.u64.u32 %i, %index;
    ld.param.u64 %n, [n];
    setp.ge.u64 %is_past, %i, %n;
    @%is_past ret;
    ld.param.u64 %from, [in];
    ld.param.u64 %to, [out];
    mad.lo.u64 %from, %i, 4, %from;
    mad.lo.u64 %to, %i, 4, %to;
    ld.f32 %value, [%from];
    add.f32 %value, %value, %value;
    st.f32 [%to], %value;
    ret;
})";

int main() try {
    constexpr std::size_t n = 1 << 22;
    constexpr Bytes size{n * sizeof(float)};
    using Floats = cuda::DevicePointer<float>;

    const cuda::Context context;
    const cuda::Stream stream;
    const cuda::Module module(ptx);
    const auto scale = module.kernel<Floats, Floats, std::size_t>("scale");
    const auto shape = cuda::LaunchShape::covering(n, 256);

    const cuda::DeviceBuffer on_gpu(size);
    const cuda::PinnedBuffer mapped(size, cuda::Pinning::mapped);
    const cuda::PinnedBuffer pinned(size);

    // An ordinary array goes up through a small pinned ring, at nearly the speed of pinned memory.
    const std::vector<float> ordinary(n, 1.5F);
    cuda::StagedCopier().upload(on_gpu.span(), std::as_bytes(std::span(ordinary)), stream);

    // The kernel writes straight into host memory, and then reads from there.
    scale.launch(stream, shape, on_gpu.span().as<float>(), mapped.mapped().as<float>(), n);
    scale.launch(stream, shape, mapped.mapped().as<float>(), on_gpu.span().as<float>(), n);
    stream.download(pinned.bytes(), on_gpu.span());
    stream.synchronize();

    std::cout << std::ranges::count(mapped.as<float>(), 3.0F) << " mapped and "
              << std::ranges::count(pinned.as<float>(), 6.0F) << " pinned values are right\n";
} catch (const Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
