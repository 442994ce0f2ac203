#include "core/lab/measure/runner.hpp"
#include "tests/support/checks.hpp"

extern "C" int fake_cuda_live_objects();

namespace pinscope::test {
namespace {

TEST(Runner, GivesBackEverythingThatItTookFromTheDriver) {
    const int before = fake_cuda_live_objects();
    int most = before;
    measure::run_plan(
        {.kernels = {"saxpy"}, .modes = lab::parse_modes("all"), .sizes = {4_KiB}, .trace = false},
        [&](const lab::Message& /*message*/) { most = std::max(most, fake_cuda_live_objects()); });
    EXPECT_GT(most, before);
    EXPECT_EQ(fake_cuda_live_objects(), before);
}

}  // namespace
}  // namespace pinscope::test
