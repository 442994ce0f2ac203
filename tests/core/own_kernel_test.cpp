#include "core/lab/user_kernel/setup.hpp"
#include "core/lab/user_kernel/source.hpp"
#include "tests/support/checks.hpp"

namespace pinscope::test {
namespace {

TEST(KernelArgument, ReadsBackWhatItWrites) {
    for (const char* text : {"in:float", "out:int32[n/4]:mapped", "inout:double[2*n]@my_array",
                             "scalar:int8=-128", "count:uint64[100]"})
        EXPECT_EQ(lab::Argument::parse(text).text(), text);
    EXPECT_EQ(lab::Argument::parse(" OUT : unsigned int [ n * 3 / 2 ] ").text(), "out:uint32[3*n/2]");
    EXPECT_EQ(lab::Argument::parse("scalar:float=1.5f").bits(0), 0x3FC00000U);
    EXPECT_EQ(lab::Argument::parse("count[n/256]").bits(257), 2U);
}

TEST(KernelArgument, SaysWhatIsWrong) {
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"input", "in, out, inout"},          {"in:flaot", "choose from float"},
        {"in:float[n/0]", "not an amount"},   {"in:float[n", "lacks a ]"},
        {"scalar:int", "needs a value"},      {"scalar:int8=128", "does not fit"},
        {"scalar:uint32=-1", "does not fit"}, {"count:int:mapped", "only a buffer"}};
    for (const auto& mistake : mistakes)
        EXPECT_THAT(refusal([&] { lab::Argument::parse(mistake.first); }), HasSubstr(mistake.second));
}

TEST(KernelSource, ArgumentsAreGuessedFromTheSignature) {
    const auto found = own::signatures_in(R"(// __global__ void commented(int) {}
        __global__ void declared(int);
        __global__ void __launch_bounds__(256) step(const float* __restrict__ x, /* in place */ unsigned int y[],
                                                    float a, int numItems) {}
        __global__ void odd(float4* v) {})");
    ASSERT_EQ(found.size(), 2U);
    EXPECT_EQ(found[0].name, "step");
    std::vector<std::string> guessed;
    const auto arguments = own::guess_arguments(found[0]).value();
    std::ranges::transform(arguments, std::back_inserter(guessed), &lab::Argument::text);
    EXPECT_THAT(guessed, ElementsAre("in:float", "inout:uint32", "scalar:float=1", "count:int32"));
    EXPECT_FALSE(own::guess_arguments(found[1]));
}

TEST(KernelSource, ReadsTheSameHoweverItWasSaved) {
    const Scratch scratch;
    using namespace std::string_literals;
    for (const std::string& saved :
         {"\xEF\xBB\xBF//é\r\nx"s, "//\xE9\rx"s, "\xFF\xFE/\0/\0\xE9\0\r\0\n\0x\0"s})
        EXPECT_EQ(own::from_file(scratch.write("k.cu", saved)).code, "//é\nx");
}

TEST(KernelSetup, OfVersionOneOpensWhole) {
    const Scratch scratch;
    scratch.write("src/k.cu", "code");
    const own::Setup setup = own::load_setup(
        scratch.write("k.json", R"({"pinscope_setup": 1, "source": "src/k.cu", "entry": "k", "grid": "n/64",
        "block": [8, 8], "shared_memory": "1K", "time_limit": 0.5, "arguments": ["inout:float"], "modes": ["mapped"], "sizes": "1M..4M"})"));
    own::save_setup(scratch / "src/again.json", setup);
    for (const own::Setup& read : {setup, own::load_setup(scratch / "src/again.json")}) {
        const lab::OwnKernel& kernel = read.kernel;
        EXPECT_EQ(std::tie(kernel.code, kernel.entry, kernel.grid, kernel.block),
                  std::tuple("code", "k", "n/64", "8,8"));
        EXPECT_EQ(std::tuple(kernel.shared_memory, kernel.time_limit, kernel.arguments.at(0).text()),
                  std::tuple(1_KiB, 500ms, "inout:float"));
        EXPECT_THAT(read.modes, ElementsAre(lab::Mode::mapped));
        EXPECT_THAT(read.sizes, ElementsAre(1_MiB, 4_MiB));
    }
    EXPECT_THAT(refusal([&] { own::save_setup(scratch / "src/k.cu", setup); }), HasSubstr("not a set-up"));
    EXPECT_THAT(
        refusal([&] { own::load_setup(scratch.write("b.json", R"({"pinscope_setup": 1, "gird": 1})")); }),
        HasSubstr("'gird'"));
}

}  // namespace
}  // namespace pinscope::test
