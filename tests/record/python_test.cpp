#include "tests/record/recorder_fixture.hpp"

namespace pinscope::test {
namespace {

// ctypes releases the GIL round each call, as the frameworks do.
constexpr std::string_view script = R"(import ctypes, threading
cuda = ctypes.CDLL("libcuda.so.1")
cuda.cuInit(0)
device, host = ctypes.create_string_buffer(64), ctypes.create_string_buffer(64)
def größe(size):
    cuda.cuMemcpyHtoDAsync_v2(device, host, ctypes.c_size_t(size), None)
def pieces():
    yield cuda.cuMemcpyHtoDAsync_v2(device, host, ctypes.c_size_t(2), None)
for _ in range(5000):
    größe(1)
list(pieces())
worker = threading.Thread(target=lambda: cuda.cuMemcpyHtoDAsync_v2(device, host, ctypes.c_size_t(3), None))
worker.start()
worker.join()
)";

/// PINSCOPE_PYTHONS lists interpreters, with colons between them.
std::vector<std::string> pythons() {
    const char* listed = std::getenv("PINSCOPE_PYTHONS");
    const auto paths = split(listed != nullptr ? listed : "python3", ':');
    return {paths.begin(), paths.end()};
}

using RecordPython = RecorderFixture;

TEST_F(RecordPython, EveryVersionGivesTheLineAndKeepsItsSource) {
    SKIP_IF(why_not_a_plain_build());
    for (const std::string& python : pythons()) {
        const std::string path = scratch.write("träin.py", script);
        ASSERT_EQ(record({python, path}, {"-f"}).status, 0) << python;
        std::filesystem::remove(path);
        const Json sites = report()["recording"]["sites"];
        std::map<int, int> bytes_by_line;
        for (const Json& row : sites) bytes_by_line[row["site"]["line"]] = row["bytes"];
        EXPECT_EQ(bytes_by_line, (std::map<int, int>{{6, 5000}, {8, 2}, {12, 3}})) << python;
        EXPECT_THAT(sites.dump(), HasSubstr("träin.py:6 in größe")) << python;
        EXPECT_THAT(run_pinscope({"report", file, "--format", "csv"}).out, HasSubstr("yield cuda."))
            << python;
    }
}

TEST_F(RecordPython, CodeOnTheCommandLineHasItsLines) {
    SKIP_IF(why_not_a_plain_build());
    ASSERT_EQ(record({"python3", "-c", std::string(script.substr(0, script.find("def pieces"))) + "größe(1)"})
                  .status,
              0);
    EXPECT_EQ(report()["recording"]["sites"].at(0)["site"],
              Json::parse(R"({"file": "<string>", "line": 6})"));
}

}  // namespace
}  // namespace pinscope::test
