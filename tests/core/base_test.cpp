#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>

#include "core/base/child_process.hpp"
#include "core/base/cuda_folders.hpp"
#include "core/base/processes.hpp"
#include "core/base/text.hpp"
#include "tests/support/checks.hpp"

namespace pinscope::test {
namespace {

TEST(ToolkitPaths, TryEveryVersionInOnePlaceBeforeTheNextPlace) {
    const auto paths = toolkit_paths({"new.so", "old.so"});
    ASSERT_GE(paths.size(), 4U);
    EXPECT_THAT(std::vector(paths.begin(), paths.begin() + 4),
                ElementsAre("new.so", "old.so", testing::EndsWith("/lib64/new.so"),
                            testing::EndsWith("/lib64/old.so")));
}

TEST(Sizes, AreBinaryHoweverTheyAreSpelled) {
    for (const char* text : {"64K", "64KiB", "64 kb", " 64k ", "65536", "65536B", "0.0625M"}) {
        EXPECT_EQ(parse_size(text), 64_KiB) << text;
    }
    EXPECT_EQ(parse_size("1.5M"), 1536_KiB);
    EXPECT_EQ(parse_size("2G"), 2_GiB);
}

TEST(Sizes, NonsenseIsRefusedAndQuoted) {
    for (const char* text : {"big", "-4K", "0", "4X", "1e400", "nan", "99999999999T", "4K4"}) {
        EXPECT_THAT(refusal([&] { parse_size(text); }), HasSubstr(text));
    }
}

TEST(Units, ReadWell) {
    EXPECT_EQ(format_bytes(64_MiB), "64 MiB");
    EXPECT_EQ(format_bytes(12_B), "12 B");
    EXPECT_EQ(format_duration(7500ns), "7.50 µs");
    EXPECT_EQ(format_duration(42ms), "42.0 ms");
    EXPECT_EQ(gb_per_s({1'000'000'000}, 500ms), 2.0);
    EXPECT_EQ(gb_per_s(1_KiB, 0ns), std::nullopt);
}

TEST(Text, CannotSteerATerminal) {
    EXPECT_EQ(printable("café"), "café");
    for (const char* text : {"\x1b[2J", "a\rb", "\xC2\x9B", "\xFF"}) {
        const std::string shown = printable(text);
        EXPECT_TRUE(std::ranges::all_of(shown, [](char c) { return c >= ' ' && c <= '~'; })) << shown;
    }
}

TEST(Files, AFailedReplacementLeavesTheEarlierFileWhole) {
    const Scratch scratch;
    const auto path = scratch.write("report.txt", "earlier");
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit tiny{.rlim_cur = 16, .rlim_max = before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tiny);
    const auto message = refusal([&] { replace_file(path, std::string(100, 'x')); });
    setrlimit(RLIMIT_FSIZE, &before);

    EXPECT_THAT(message, HasSubstr("report.txt"));
    EXPECT_EQ(read_file(path), "earlier");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.folder()), {}), 1);
}

TEST(ChildProcesses, ReportTheirStatusAndSignal) {
    EXPECT_EQ(
        ChildProcess({.arguments = {"sh", "-c", "exit $CODE"}, .environment = {{"CODE", "7"}}}).wait().code,
        7);
    EXPECT_EQ(ChildProcess({.arguments = {"sh", "-c", "kill -9 $$"}}).wait().shell_code(), 137);
    EXPECT_THAT(refusal([] { ChildProcess({.arguments = {"no-such-program"}}).wait(); }),
                HasSubstr("no-such-program"));
}

TEST(Processes, AGroupHasOnlyItsLivingMembers) {
    const ChildProcess leader({.arguments = {"sleep", "60"}, .own_process_group = true});
    const ChildProcess outsider({.arguments = {"sleep", "60"}});
    const ChildProcess member(
        {.arguments = {"sleep", "60"}, .before_exec = [group = leader.pid()] { setpgid(0, group); }});
    const auto is = [](const ChildProcess& child) {
        return testing::Field(&ProcessStatus::pid, child.pid());
    };
    EXPECT_THAT(members_of(leader.pid()), testing::UnorderedElementsAre(is(leader), is(member)));

    kill(member.pid(), SIGKILL);
    siginfo_t end{};
    ASSERT_EQ(waitid(P_PID, static_cast<id_t>(member.pid()), &end, WEXITED | WNOWAIT), 0);
    EXPECT_THAT(members_of(leader.pid()), testing::ElementsAre(is(leader)));
}

TEST(Text, AFunctionsNameIsShortEvenWhereItCannotBeDemangled) {
    EXPECT_EQ(short_function_name("_ZN2at6native4fillIfEEvPT_"), "at::native::fill");
    EXPECT_EQ(short_function_name("_ZN7cutlass6KernelINS_4conv6ker"), "cutlass::Kernel");
    EXPECT_EQ(short_function_name("_Z99cut"), "_Z99cut");
}

TEST(Text, AnOperatorKeepsItsName) {
    EXPECT_EQ(short_function_name("_ZNSt6vectorIiSaIiEEixEm"), "std::vector::operator[]");
    EXPECT_EQ(short_function_name("_ZNK4CopyclIfEEvPT_"), "Copy::operator()");
    EXPECT_EQ(short_function_name("_ZZ4mainENKUlvE_clEv"), "main::operator()");
    EXPECT_EQ(short_function_name("_ZlsIfERSoS0_RK3RefIT_E"), "operator<<");
    EXPECT_EQ(short_function_name("_ZltIfEb3RefIT_ES2_"), "operator<");
    EXPECT_EQ(short_function_name("_ZNK3RefIfEptEv"), "Ref::operator->");
    EXPECT_EQ(short_function_name("_ZN3RefIfEaSERKf"), "Ref::operator=");
    EXPECT_EQ(short_function_name("_ZNK3RefIfEcvfEv"), "Ref::operator float");
    EXPECT_EQ(short_function_name("_Znwm"), "operator new");
    EXPECT_EQ(short_function_name("void each<Ref::operator<<(int)::{lambda()#1}>(int)"), "each");
}

TEST(Text, ANameThatOnlyHoldsTheWordOperatorIsNoOperator) {
    EXPECT_EQ(short_function_name("_Z14apply_operatorIfEvPT_"), "apply_operator");
    EXPECT_EQ(short_function_name("_Z14apply_operatorv"), "apply_operator");
    EXPECT_EQ(short_function_name("_Z4makeIfE11my_operatorv"), "make");
}

}  // namespace
}  // namespace pinscope::test
