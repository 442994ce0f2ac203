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

constexpr std::string_view host_script = R"(import ctypes, linecache, sys, time
cuda, helper = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL(sys.argv[1])
cuda.cuInit(0)
device = ctypes.create_string_buffer(256)
first, second, other = (ctypes.create_string_buffer(bytes([letter]) * 100) for letter in b"abc")
def upload(size):
    cuda.cuMemcpyHtoDAsync_v2(device, other, ctypes.c_size_t(size), None)
helper.ask_about(first)
helper.ask_about(second)
helper.upload_on_a_worker(device, second, 82)
helper.upload_on_a_worker(device, first, 81)
helper.upload_on_a_worker(device, other, 83)
time.sleep(0.3)
upload(1)
end = time.time() + 0.3
while time.time() < end: pass
upload(1)
cell = "size = 4\ncuda.cuMemcpyHtoDAsync_v2(device, other, ctypes.c_size_t(size), None)  # größe\n"
linecache.cache["/nowhere/ipykernel_1/123.py"] = (len(cell), None, cell.splitlines(True), "")
exec(compile(cell, "/nowhere/ipykernel_1/123.py", "exec"))
)";

TEST_F(RecordPython, EveryVersionGivesLinesToGapsToAWorkersCopiesAndTextToACell) {
    SKIP_IF(why_not_a_plain_build());
    for (const std::string& python : pythons()) {
        const std::string path = scratch.write("host.py", host_script);
        ASSERT_EQ(record({python, path, built("tests/site-packages/jaxlib/libworker.so")}, {"-f"}).status, 0)
            << python;
        const Json recording = report()["recording"];
        std::map<int, std::pair<int, bool>> by_bytes;
        for (const Json& row : recording["sites"])
            by_bytes[row["bytes"]] = {row["site"]["line"], row["site_inferred"]};
        EXPECT_EQ(by_bytes,
                  (std::map<int, std::pair<int, bool>>{
                      {2, {7, false}}, {4, {2, false}}, {81, {8, true}}, {82, {9, true}}, {83, {12, true}}}))
            << python;
        for (const int line : {13, 16})
            EXPECT_FALSE(row_at(recording["gaps"], line).is_null()) << python << recording["gaps"];
        EXPECT_THAT(run_pinscope({"report", file, "--format", "csv"}).out, HasSubstr("# größe")) << python;
    }
}

TEST_F(RecordPython, TheTracersOwnQueriesLeaveACopyWhole) {
    SKIP_IF(why_not_a_plain_build());
    const std::string again = R"(import ctypes
cuda = ctypes.CDLL("libcuda.so.1")
cuda.cuInit(0)
size = ctypes.c_size_t(1 << 20)
device, host = ctypes.create_string_buffer(size.value), ctypes.create_string_buffer(size.value)
for _ in range(3):
    cuda.cuMemcpyHtoDAsync_v2(device, host, size, None)
)";
    ASSERT_EQ(record({"python3", "-c", again}, {"--deep"}).status, 0);
    EXPECT_EQ(report()["recording"]["sites"].at(0)["unchanged_share"], 1);
}

TEST_F(RecordPython, AKeyboardInterruptLosesNothingButAKillDoes) {
    SKIP_IF(why_not_a_plain_build());
    const std::string uploads = std::string(script.substr(0, script.find("def pieces"))) + "größe(1)\n";
    for (const std::string& python : pythons()) {
        ASSERT_EQ(record({python, "-c", uploads + "raise KeyboardInterrupt"}, {"-f"}).status, 130) << python;
        EXPECT_EQ(report()["source"]["complete"], true) << python;
        EXPECT_EQ(counts_in(report())["h2d pageable"], 1U) << python;
    }
    record({"python3", "-c", uploads + "import os; os.kill(os.getpid(), 9)"}, {"-f"});
    EXPECT_EQ(report()["source"]["complete"], false);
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
