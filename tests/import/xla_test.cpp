#include <fmt/format.h>

#include <protozero/pbf_writer.hpp>

#include "core/base/text.hpp"
#include "core/io/import/open.hpp"
#include "tests/import/fixtures.hpp"
#include "tests/support/replays.hpp"

namespace pinscope::test {
namespace {

/// "h2d pinned 24 125829120" for each row: count and bytes.
std::vector<std::string> amounts_in(const Json& report) {
    auto rows = transfers_in(report);
    for (std::string& row : rows) row.erase(row.rfind(' '));
    return rows;
}

format::Recording recording_in(const std::vector<std::string>& contents) {
    const Scratch scratch;
    std::vector<std::filesystem::path> paths;
    paths.reserve(contents.size());
    for (const auto& content : contents)
        paths.emplace_back(scratch.write(std::to_string(paths.size()), content));
    return *import::open(paths).recording;
}

std::string xla_json(const std::string& events) {
    return R"({"traceEvents": [{"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "/device:GPU:0"}},
        {"ph": "M", "pid": 1, "tid": 7, "name": "thread_name", "args": {"name": "Stream #7"}},
        {"ph": "M", "pid": 701, "name": "process_name", "args": {"name": "/host:CPU"}},)" +
           events + "{}]}";
}

/// On thread or stream 7 unless another is given.
std::string xla_event(int pid, std::string_view name, int start, int duration,
                      std::string_view arguments = "", int tid = 7) {
    return fmt::format(R"({{"ph":"X","pid":{},"tid":{},"ts":{},"dur":{},"name":"{}","args":{{{}}}}},)", pid,
                       tid, start, duration, name, arguments);
}

std::string proto_field(std::uint32_t tag, const std::string& value) {
    std::string message;
    protozero::pbf_writer(message).add_string(tag, value);
    return message;
}

std::string proto_field(std::uint32_t tag, std::uint64_t value) {
    std::string message;
    protozero::pbf_writer(message).add_uint64(tag, value);
    return message;
}

class JaxProfile : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Real, JaxProfile, testing::Values("jax", "jax_python"));

TEST_P(JaxProfile, BothFormatsGiveTheProgramsTrueTransfers) {
    const Json protobuf = report_of(fixture(GetParam() + ".xplane.pb"));
    const Json json = report_of(fixture(GetParam() + ".trace.json.gz"));
    for (const Json& report : {protobuf, json}) {
        EXPECT_EQ(report["source"], Json::parse(R"({"format": "xla", "complete": true, "lost_records": 0})"));
        EXPECT_THAT(amounts_in(report),
                    ElementsAre(fmt::format("h2d pinned 24 {}", (12 * (8_MiB + 2_MiB).count)),
                                fmt::format("d2h pinned 12 {}", (12_MiB).count),
                                fmt::format("d2d none 12 {}", (12_MiB).count)));
        EXPECT_EQ(report["kernel_count"], 24);
    }
    EXPECT_EQ(protobuf["transfers"], json["transfers"]);
    EXPECT_EQ(protobuf["recording"]["sites"], json["recording"]["sites"]);
    EXPECT_EQ(report_of(gzipped(fixture(GetParam() + ".xplane.pb"))), protobuf);
}

TEST_P(JaxProfile, AllWorkHasItsCallAndTheRunReplays) {
    const auto recording = recording_in({fixture(GetParam() + ".xplane.pb")});
    EXPECT_EQ(recording.gpu, "NVIDIA H200");
    for (const auto& copy : recording.trace->copies) EXPECT_TRUE(recording.trace->site_of(copy.call));
    for (const auto& launch : recording.trace->launches) EXPECT_TRUE(launch.call);
    expect_faithful(recording);
}

TEST_P(JaxProfile, NumPysBatchIsStagedAndTheParkedArrayIsNot) {
    const Finished run =
        run_pinscope({"report", source_path("tests/import/fixtures/" + GetParam() + ".xplane.pb")});
    EXPECT_THAT(run.out, AllOf(HasSubstr("12 steps, from the profiler's own"), HasSubstr("1. hidden-staging"),
                               HasSubstr("JAX passes 12 uploads (96 MiB)"),
                               HasSubstr("Fix, in JAX: A NumPy array"), Not(HasSubstr("PyTorch"))));
    const std::size_t first = run.out.find("1. First, change");
    EXPECT_THAT(run.out.substr(first, run.out.find("2. Then") - first), HasSubstr("hidden-staging"));
}

TEST(Xla, TheSiteIsTheUsersFunctionOrElseTheSpan) {
    const Json report = report_of(fixture("jax_python.xplane.pb"));
    ASSERT_EQ(report["recording"]["sites"].size(), 3U);
    for (const Json& row : report["recording"]["sites"]) {
        EXPECT_EQ(row["site"], Json::parse(R"({"file": "jax_profiled.py", "line": 22})"));
        EXPECT_EQ(row["site_inferred"], row["direction"] != "d2d");
    }
    const auto plain = recording_in({fixture("jax.xplane.pb")});
    EXPECT_FALSE(plain.sites_are_functions);
    for (const auto& copy : plain.trace->copies) {
        const auto& site = plain.trace->code.sites[plain.trace->site_of(copy.call)];
        EXPECT_EQ(site.label() == "np.asarray(jax.Array)", copy.direction == trace::Direction::d2h);
    }
}

TEST(Xla, AWorkersCopyGoesToTheFunctionThatAskedThoughItHasReturned) {
    const std::string copy = R"("correlation_id": "1", "memcpy_details": "size:64")";
    const auto recording = recording_in({xla_json(
        xla_event(701, "$train.py:3 main", 0, 900) + xla_event(701, "$data.py:8 upload", 10, 30) +
        xla_event(701, "$api.py:100 device_put", 11, 28) + xla_event(701, "$inner.py:5 helper", 12, 20) +
        xla_event(701, "DevicePut", 13, 10) + xla_event(701, "Client::BufferFromHostBuffer", 14, 5) +
        xla_event(701, "$train.py:20 log", 50, 500) + xla_event(701, "MemcpyH2D", 200, 5, copy, 8) +
        xla_event(1, "MemcpyH2D", 210, 5, copy))});
    const auto& trace = *recording.trace;
    EXPECT_EQ(trace.code.sites[trace.site_of(trace.copies.at(0).call)].label(), "data.py:8");
}

TEST(Xla, TheRuntimesSpansAreNotTakenForSteps) {
    const auto report_with = [](std::string_view span) {
        std::string events;
        for (int step = 0; step < 20; ++step) {
            const std::string launch = fmt::format(R"("correlation_id": "{}")", step + 1);
            events += xla_event(701, span, step * 1000, 500) +
                      xla_event(701, "PjitFunction(f)", step * 1000 + 5, 50) +
                      xla_event(701, "add", step * 1000 + 10, 5, launch) +
                      xla_event(1, "add", step * 1000 + 20, 400, launch + R"(, "kernel_details": "regs:8")");
        }
        const Scratch scratch;
        return run_pinscope({"report", scratch.write("trace", xla_json(events))}).out;
    };
    EXPECT_THAT(report_with("batched_device_put"), HasSubstr("steps, from the pattern"));
    EXPECT_THAT(report_with("my_step"), testing::ContainsRegex("20 steps, from [^.]*my_step"));
}

TEST(Xla, OlderTensorFlowLeavesTheKindUnknown) {
    const Json report = report_of(fixture("tensorflow.json"));
    EXPECT_THAT(transfers_in(report), ElementsAre("h2d unknown 1 5000000000 400001", "d2h unknown 1 8 3000",
                                                  "d2d none 1 null 4000"));
    EXPECT_EQ(report["kernel_count"], 1);
    EXPECT_THAT(report["not_evaluated"].dump(),
                AllOf(HasSubstr("pageable-transfer"), HasSubstr("hidden-staging")));

    const auto recording = recording_in({fixture("tensorflow.json")});
    const auto& trace = *recording.trace;
    EXPECT_EQ(trace.memsets.at(0).bytes, 64_B);
    EXPECT_EQ(trace.streams[trace.copies.at(0).stream].device, 1U);
    EXPECT_EQ(trace.calls[trace.launches.at(0).call].kind, trace::CallKind::launch);
    EXPECT_EQ(trace.code.sites[trace.site_of(trace.copies.at(0).call)].label(), "images/_1:_Send");
}

TEST(Xla, KindsOfMemoryAreThoseThatTheStreamGives) {
    const auto copy = [](std::string_view name, std::string_view kinds) {
        return xla_event(1, name, 1, 1,
                         fmt::format(R"("memcpy_details": "{} size:4 dest:0 async:1")", kinds));
    };
    EXPECT_THAT(amounts_in(report_of(xla_json(copy("MemcpyH2D", "kind_src:pageable kind_dst:device") +
                                              copy("MemcpyH2D", "kind:Unknown") +
                                              copy("MemcpyD2H", "kind_src:device kind_dst:managed") +
                                              copy("MemcpyP2P", "kind_src:device kind_dst:device") +
                                              copy("MemcpyOther", "kind_src:pinned kind_dst:pinned")))),
                testing::UnorderedElementsAre("h2d pageable 1 4", "h2d unknown 1 4", "d2h managed 1 4",
                                              "p2p none 1 4", "h2h pinned 1 4"));
}

TEST(Xla, AnOlderProtobufHasItsDetailsInPlaceAndItsDerivedLines) {
    const auto named = [](std::uint32_t table, const std::string& name) {
        return proto_field(table, proto_field(1, 1) + proto_field(2, proto_field(2, name)));
    };
    const std::string event = proto_field(1, 1) + proto_field(3, 7'000'000) +
                              proto_field(4, proto_field(1, 1) + proto_field(5, "num_bytes:96"));
    const auto line = [&](const std::string& name) {
        return proto_field(3, proto_field(2, name) + proto_field(4, event));
    };
    const std::string plane = proto_field(1, 2) + proto_field(2, "/device:GPU:2") +
                              line("Stream #5(MemcpyD2H)") + line("XLA Ops") + named(4, "MemcpyD2H") +
                              named(5, "memcpy_details");
    EXPECT_THAT(transfers_in(report_of(proto_field(1, plane))), ElementsAre("d2h unknown 1 96 7000"));
}

TEST(Xla, DroppedEventsAreLostWork) {
    const Json report = report_of(
        fixture("jax.xplane.pb") +
        proto_field(
            3, "Detected GPU events dropped on a: 30 events dropped because x; 4 events dropped because y."));
    EXPECT_EQ(report["source"], Json::parse(R"({"format": "xla", "complete": false, "lost_records": 34})"));
}

TEST(Xla, AJsonAtTheProfilersCapIsIncompleteAndYieldsToTheWholeRun) {
    const std::string first = xla_event(1, "MemcpyH2D", 1, 1);
    std::string events = first;
    for (int count = 2; count < 1'000'000; ++count) events += R"({"ph":"X","pid":1},)";
    EXPECT_TRUE(recording_in({xla_json(events)}).is_complete());
    const std::string capped = xla_json(events + R"({"ph":"X","pid":1},)");
    EXPECT_FALSE(recording_in({capped}).is_complete());

    const auto both = recording_in({capped, xla_json(xla_event(1, "MemcpyD2H", 9, 1) + first)});
    EXPECT_TRUE(both.is_complete());
    EXPECT_EQ(both.trace->copies.size(), 2U);
}

TEST(Xla, HostsMergeAndARunsTwoFilesCountOnce) {
    const auto hosts = recording_in({fixture("jax.xplane.pb"), fixture("jax_python.trace.json.gz")});
    EXPECT_EQ(hosts.trace->processes.size(), 2U);
    EXPECT_EQ(hosts.trace->copies.size(), 96U);
    const auto twice = recording_in({fixture("jax.trace.json.gz"), fixture("jax.xplane.pb")});
    EXPECT_EQ(twice.trace->copies.size(), 48U);
    EXPECT_THAT(twice.repeats, HasSubstr("holds the same run"));
    EXPECT_THAT(refusal([] { recording_in({fixture("jax.xplane.pb"), fixture("kineto.json")}); }),
                HasSubstr("another profiler"));
}

TEST(Xla, ALogFolderStandsForItsProfile) {
    const Scratch scratch;
    scratch.write("plugins/profile/1/a.xplane.pb", fixture("jax.xplane.pb"));
    scratch.write("plugins/profile/1/a.trace.json.gz", fixture("jax.trace.json.gz"));
    scratch.write("plugins/profile/1/b.trace.json.gz", fixture("jax_python.trace.json.gz"));
    EXPECT_THAT(import::open({scratch.folder()}).files,
                ElementsAre(testing::EndsWith("a.xplane.pb"), testing::EndsWith("b.trace.json.gz")));
    const std::string later = scratch.write("plugins/profile/2/a.xplane.pb", fixture("jax.xplane.pb"));
    EXPECT_THAT(refusal([&] { import::open({scratch.folder()}); }),
                HasSubstr("the latest, " + scratch / "plugins/profile/2"));

    const Finished overwriting = run_pinscope({"report", scratch / "plugins/profile/2", "-o", later});
    EXPECT_THAT(overwriting.err, HasSubstr("holds a trace"));
    EXPECT_EQ(read_file(later), fixture("jax.xplane.pb"));
}

TEST(Xla, ACutProtobufGivesItsWholePlanes) {
    const std::string whole = fixture("jax.xplane.pb");
    const std::size_t host = whole.find("/host:CPU");
    for (const std::size_t size : {host, host + 1000, whole.size() - 1}) {
        const Json report = report_of(whole.substr(0, size));
        EXPECT_EQ(report["source"]["complete"], false) << size;
        EXPECT_EQ(report["transfers"], report_of(whole)["transfers"]) << size;
    }
    EXPECT_THAT(refusal([&] { report_of(whole.substr(0, host - 1000)); }),
                HasSubstr("cut off before the names"));
}

TEST(Xla, WhatCannotBeReadIsRefusedByName) {
    const std::vector<std::pair<std::string, std::string>> others{
        {fixture("jax.xplane.pb") + "\x0F\x01", "protobuf is damaged"},
        {proto_field(1, proto_field(2, "/host:CPU") + "\x1A\x7F"), "protobuf is damaged"},
        {proto_field(1, proto_field(2, "/device:TPU:0")), "TPUs"},
        {proto_field(1, proto_field(8, 12)), "no .xplane.pb"},
        {R"([{"ph": "M", "name": "process_name", "args": {"name": "/device:GPU:0/stream:all"}}])",
         "before 2.2"},
        {xla_json(xla_event(3, "MemcpyH2D", 1, 1)), "before the name of its process"},
        {"step,loss\n", "JAX and TensorFlow profiles, PyTorch"}};
    for (const auto& other : others)
        EXPECT_THAT(refusal([&] { report_of(other.first); }), HasSubstr(other.second));
}

TEST(Xla, LoadingShowsProgressAndCanBeCancelled) {
    const std::string path = source_path("tests/import/fixtures/jax_python.xplane.pb");
    double reached = 0;
    import::open({path}, [&](double share) { reached = share; });
    EXPECT_EQ(reached, 1);
    EXPECT_THROW(import::open({path}, [](double /*share*/) { throw Cancelled(); }), Cancelled);
}

}  // namespace
}  // namespace pinscope::test
