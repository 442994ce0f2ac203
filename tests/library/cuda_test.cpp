#include <numeric>

#include "core/cuda/error.hpp"
#include "core/lab/measure/workbench.hpp"
#include "tests/support/checks.hpp"

namespace pinscope::test {
namespace {

using kernels::Word;

class Library : public testing::Test {
protected:
    void SetUp() override {
        try {
            cuda::list_devices();
        } catch (const GpuError& error) {
            GTEST_SKIP() << "this test needs a GPU: " << error.what();
        }
        bench.emplace(0);
    }

    static cuda::PageableBuffer patterned(Bytes size) {
        cuda::PageableBuffer buffer(size);
        std::size_t at = 0;
        for (std::byte& byte : buffer.bytes()) byte = static_cast<std::byte>(++at % 251);
        return buffer;
    }

    std::optional<measure::Workbench> bench;
};

TEST_F(Library, AKernelWritesMappedMemory) {
    const cuda::PinnedBuffer host(400_B, cuda::Pinning::mapped);
    bench->kernel<cuda::DevicePointer<Word>, std::size_t, std::size_t, std::size_t>(*kernels::find("index"))
        .launch(bench->compute, cuda::LaunchShape::covering(100, 256), host.mapped().as<Word>(), 100, 0, 100);
    bench->compute.synchronize();
    std::vector<Word> expected(100);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_TRUE(std::ranges::equal(host.as<Word>(), expected));
}

TEST_F(Library, StagedCopiesOfAnySizeArriveWhole) {
    for (const int threads : {0, 3, 15}) {
        cuda::StagedCopier copier({.threads = threads, .slots = 3, .slot_size = 256_KiB});
        for (const Bytes size : {1_B, 4097_B, 256_KiB, 768_KiB + 1_B, 5_MiB + 13_B}) {
            const auto source = patterned(size);
            const cuda::DeviceBuffer device(size);
            const cuda::PageableBuffer back(size);
            copier.upload(device.span(), source.bytes(), bench->up);
            copier.download(back.bytes(), device.span(), bench->down);
            EXPECT_TRUE(std::ranges::equal(source.bytes(), back.bytes())) << size.count;
        }
    }
}

TEST_F(Library, ThePoolHandsBackTheSameBlock) {
    const std::byte* first = bench->pool.take(1_MiB).bytes().data();
    EXPECT_GE(bench->pool.idle(), 1_MiB);
    {
        const auto again = bench->pool.take(1_MiB - 100_B);
        EXPECT_EQ(again.bytes().data(), first);
        EXPECT_NE(bench->pool.take(1_MiB).bytes().data(), first);
    }
    bench->pool.trim();
    EXPECT_EQ(bench->pool.idle(), 0_B);
}

TEST_F(Library, AnErrorNamesTheCallTheCauseAndTheRemedy) {
    EXPECT_THAT(refusal<cuda::CudaError>([] { const cuda::DeviceBuffer huge(4096_GiB); }),
                testing::ContainsRegex("cuMemAlloc.*CUDA_ERROR_OUT_OF_MEMORY.*smaller"));
}

TEST_F(Library, ACopyBetweenUnequalEndsIsRefused) {
    const cuda::DeviceBuffer device(8_B);
    EXPECT_THROW(bench->up.upload(device.span(), patterned(9_B).bytes()), std::invalid_argument);
}

}  // namespace
}  // namespace pinscope::test
