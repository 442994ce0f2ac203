#include <random>

#include "core/base/text.hpp"
#include "core/lab/user_kernel/source.hpp"
#include "core/remote/messages.hpp"
#include "core/remote/target.hpp"
#include "tests/support/checks.hpp"

namespace pinscope::test {
namespace {

std::string random_bytes(std::mt19937& random, std::size_t most, int least_byte = 0) {
    std::string bytes(random() % (most + 1), ' ');
    for (char& byte : bytes) byte = static_cast<char>(std::uniform_int_distribution(least_byte, 255)(random));
    return bytes;
}

TEST(Frames, AreFoundAmongChatterHoweverTheStreamIsCut) {
    std::mt19937 random(17);
    std::string sent;
    std::string stream;
    for (int round = 0; round < 200; ++round) {
        // A frame may hold what looks like another.
        const std::string data = round % 10 == 0 ? remote::framed("inner") : random_bytes(random, 10'000);
        sent += data;
        stream += random_bytes(random, 30) + "\x02pins" + remote::framed(data);
    }
    remote::FrameReader reader;
    std::string received;
    for (std::string_view rest = stream; !rest.empty();) {
        const auto part = rest.substr(0, 1 + random() % (random() % 2 == 0 ? 7 : 9000));
        received += reader.take(part);
        rest.remove_prefix(part.size());
    }
    EXPECT_TRUE(received == sent);
}

TEST(Words, AreSplitAsAShellDoesAndNothingIsExpanded) {
    EXPECT_THAT(remote::split_words(R"( srun  -J 'my job' "a \"b\" \c" d\ e '' $HOME * ~)"),
                ElementsAre("srun", "-J", "my job", R"(a "b" \c)", "d e", "", "$HOME", "*", "~"));
    EXPECT_THAT(refusal([] { remote::split_words("srun 'a"); }), HasSubstr("open quote"));
    std::mt19937 random(17);
    for (int round = 0; round < 200; ++round) {
        const std::vector words{random_bytes(random, 20, 1), random_bytes(random, 3, 1)};
        EXPECT_EQ(remote::split_words(as_shell_words(words)), words);
    }
}

TEST(SshSettings, GiveTheirHostsWithThoseOfIncludedFilesAndNoPatterns) {
    const Scratch home;
    home.write(
        ".ssh/config",
        "\xEF\xBB\xBFHost one two # three\r\n  HostName not.this\r\n# Host no\nInclude conf.d/* config "
        "absent\n\thOST=four *.lab !five\nHost = \"six\" one\nHost 'open\nMatch host seven\nHost last");
    home.write(".ssh/conf.d/a", "Host included\n");
    const std::string before = std::getenv("HOME");
    setenv("HOME", home.folder().c_str(), 1);
    EXPECT_THAT(remote::configured_hosts(), ElementsAre("one", "two", "included", "four", "six", "last"));
    setenv("HOME", before.c_str(), 1);
}

TEST(FarFiles, StayInTheirFolder) {
    const Scratch scratch;
    for (const std::string& name : {std::string("a/../../out"), scratch / "out", std::string()}) {
        const auto part = remote::message(remote::tag::file, {{"name", name}, {"part", "x"}});
        EXPECT_THAT(refusal([&] { remote::keep_file(part, scratch / "in"); }),
                    HasSubstr("sent a file named"));
    }
    EXPECT_TRUE(std::filesystem::is_empty(scratch.folder()));
}

TEST(Headers, OfAKernelAreFollowedAtAnyDepth) {
    const Scratch scratch;
    const auto first = scratch.write("common/first.cuh", "#include \"second.cuh\"\n");
    const auto second = scratch.write("common/second.cuh", "# include <third.cuh>\n#include \"first.cuh\"\n");
    const auto third = scratch.write("src/third.cuh", "");
    scratch.write("src/unused.cuh", "");
    const auto kernel = scratch.write(
        "src/k.cu", "#include <cstdio>\n#include \"../common/first.cuh\"\n// #include \"unused.cuh\"\n");
    EXPECT_THAT(own::headers_of(own::from_file(kernel)), UnorderedElementsAre(first, second, third));
}

}  // namespace
}  // namespace pinscope::test
