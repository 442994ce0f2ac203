#include "core/lab/user_kernel/guess.hpp"
#include "core/lab/user_kernel/setup.hpp"
#include "core/lab/user_kernel/signature.hpp"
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
        __global__ void odd(Unknown* v) {})");
    ASSERT_EQ(found.size(), 2U);
    EXPECT_EQ(found[0].name, "step");
    std::vector<std::string> guessed;
    const auto arguments = own::guess_arguments(found[0], "").value();
    std::ranges::transform(arguments, std::back_inserter(guessed), &lab::Argument::text);
    EXPECT_THAT(guessed, ElementsAre("in:float", "inout:uint32", "scalar:float=1", "count:int32"));
    EXPECT_FALSE(own::guess_arguments(found[1], ""));
}

lab::OwnKernel called_with(std::initializer_list<const char*> arguments, std::string grid = "auto") {
    lab::OwnKernel kernel{.grid = std::move(grid)};
    std::ranges::transform(arguments, std::back_inserter(kernel.arguments), lab::Argument::parse);
    return kernel;
}

TEST(KernelArgument, AStructIsLaidOutAsCDoesIt) {
    struct Inner {
        std::int16_t a;
        std::int8_t b;
    };
    struct Outer {
        std::int8_t flag;
        float* data;
        std::int8_t tag;
        Inner inner;
        std::int32_t n;
    };
    const auto argument = lab::Argument::parse(
        "struct {scalar:int8=1, in:float[n/2]; scalar:int8=2, struct{scalar:int16=3, scalar:int8=4}, "
        "count:int,}");
    EXPECT_EQ(argument.size().count, sizeof(Outer));
    std::vector<std::size_t> places;
    for (const auto& [leaf, place] : argument.leaves()) places.push_back(place.count);
    EXPECT_THAT(places, ElementsAre(0, offsetof(Outer, data), offsetof(Outer, tag), offsetof(Outer, inner),
                                    offsetof(Outer, inner) + offsetof(Inner, b), offsetof(Outer, n)));
    EXPECT_EQ(lab::Argument::parse(argument.text()).text(), argument.text());
    for (const char* mistake :
         {"struct", "struct{}", "struct{in", "struct{struct{in}", "struct{in}}{}", "struct:int"})
        EXPECT_THAT(refusal([&] { lab::Argument::parse(mistake); }), HasSubstr("struct{in:float")) << mistake;
    EXPECT_THAT(refusal([] { lab::Argument::parse("struct{in@table}"); }), HasSubstr("cannot be a global"));
}

TEST(KernelSource, StructsAndVectorsAreGuessedFromTheirDefinitions) {
    const std::string source = R"(
        typedef struct { float w[2]; } Weights;
        struct Job { const float *x, *y; float* out; /* how many */ int n; Weights weights; };
        struct Loop { Loop inner; };
        __global__ void work(const Job job, const float4* v, int2 shift) {}
        __global__ void endless(Loop loop) {})";
    const auto found = own::signatures_in(source);
    std::vector<std::string> guessed;
    const auto arguments = own::guess_arguments(found.at(0), source).value();
    std::ranges::transform(arguments, std::back_inserter(guessed), &lab::Argument::text);
    EXPECT_THAT(
        guessed,
        ElementsAre("struct{in:float,in:float,inout:float,count:int32,struct{scalar:float=1,scalar:float=1}}",
                    "in:float[4*n]", "struct{scalar:int32=1,scalar:int32=1}"));
    EXPECT_FALSE(own::guess_arguments(found.at(1), source));
}

TEST(KernelCall, IsHeldAgainstTheCompiledParameters) {
    lab::KernelFacts facts{.name = "k",
                           .ptx =
                               ".entry k(\n .param .u64 .ptr .align 1 k_param_0,\n .param .f32 k_param_1,\n"
                               " .param .align 8 .b8 k_param_2[16]\n)\n{ }"};
    facts.parameter_sizes = own::parameter_sizes_in(facts.ptx);
    EXPECT_THAT(facts.parameter_sizes.value(), ElementsAre(8, 4, 16));
    EXPECT_THAT(own::faults_in_call(called_with({"in", "scalar:float=1", "struct{out,count}"}), facts),
                IsEmpty());
    EXPECT_THAT(own::faults_in_call(called_with({"in", "count:int", "struct{out,count}"}), facts),
                ElementsAre(HasSubstr("Argument 2 of k is a real number")));
    EXPECT_THAT(own::faults_in_call(called_with({"in", "scalar=1", "struct{out}"}, "banana"), facts),
                ElementsAre(HasSubstr("argument 3 of k has 16 bytes"), HasSubstr("in the grid, 'banana'")));
}

TEST(KernelCall, IsHeldAgainstTheTypesInTheSource) {
    const auto faults_of = [](std::initializer_list<const char*> arguments, const char* block = "256") {
        lab::OwnKernel kernel = called_with(arguments);
        kernel.code = "struct P { float* out; long n; }; __global__ void k(const float* in, P p) {}";
        kernel.block = block;
        return own::faults_in_call(kernel, {.name = "k", .parameter_sizes = {{8, 16}}});
    };
    EXPECT_THAT(faults_of({"in", "struct{out,count:uint64}"}), IsEmpty());
    EXPECT_THAT(faults_of({"in", "struct{count:int64,out}"}), ElementsAre(HasSubstr("Argument 2 of k")));
    for (const char* first : {"in:double", "in:int", "out"})
        EXPECT_THAT(faults_of({first, "struct{out,count:int64}"}),
                    ElementsAre(HasSubstr("reads like in:float")));
    EXPECT_THAT(faults_of({"in", "struct{out,count:int64}"}, "2048"), ElementsAre(HasSubstr("2048 threads")));
}

TEST(KernelCall, IsOverlappedOnlyIfItsArgumentsAllowIt) {
    EXPECT_FALSE(called_with({"in", "out[n/256]", "in[100]", "count"}).why_not_in_pieces());
    EXPECT_EQ(called_with({"in", "out[n/96]", "count"}).piece_alignment() % 768, 0U);
    EXPECT_THAT(called_with({"in", "count"}).why_not_in_pieces().value(), HasSubstr("no output"));
    EXPECT_THAT(called_with({"inout@table", "count"}).why_not_in_pieces().value(), HasSubstr("global"));
    const lab::OwnKernel fixed = called_with({"in", "out"}, "64");
    EXPECT_THAT(lab::plan_for(fixed, lab::parse_modes("pinned,overlapped"), {1_MiB}).modes,
                ElementsAre(lab::Mode::pinned));
    EXPECT_THAT(refusal([&] { lab::plan_for(fixed, {lab::Mode::overlapped}, {1_MiB}); }),
                HasSubstr("its grid"));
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
