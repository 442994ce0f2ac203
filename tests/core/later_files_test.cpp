#include "core/analysis/analysis.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/io/native/recording_chunks.hpp"
#include "tests/support/lab_samples.hpp"
#include "tests/support/marks.hpp"

namespace pinscope::test {
namespace {

using namespace std::string_literals;

std::string encoded(const auto&... all) {
    events::Encoder encoder;
    (encoder.add(all), ...);
    return encoder.take();
}

TEST(SizedEvents, OfAnyLengthComeBackAndLeaveTheTimesOfTheRestAlone) {
    for (const std::size_t length : {0UL, 120UL, 122UL, 123UL, 124UL, 16'376UL, 16'380UL, 3'000'000UL}) {
        const auto trace = events::decode_trace(
            encoded(events::Call{.span = {100ns, 110ns}}, events::Note{{"id", std::string(length, 'x')}},
                    events::Stretch{{5ns, 900ns}}, events::Call{.span = {200ns, 210ns}}));
        EXPECT_EQ(trace.notes.at(0).text.size(), length);
        EXPECT_EQ(trace.stretches.at(0).span, (trace::Span{5ns, 900ns}));
        EXPECT_EQ(trace.extent(), (trace::Span{100ns, 210ns}));
    }
}

TEST(LaterFiles, HaveTheirUnknownEventsFieldsAndValuesSkipped) {
    const std::string call = encoded(events::Call{.span = {100ns, 110ns}});
    const auto ids_after = [&](const std::string& event) {
        const auto trace = events::decode_trace(call + event + call);
        EXPECT_EQ(trace.calls.size(), 2U);
        return trace.notes.size() == 1 ? trace.notes.front().id : "";
    };
    const char note_tag = events::first_sized_tag;
    EXPECT_EQ(ids_after("\xC8\x01\x03xyz"s), "newer-file");
    EXPECT_EQ(ids_after(note_tag + "\x07\x01i\x00\x01tzz"s), "i");
    EXPECT_EQ(ids_after(note_tag + "\x05\x01i\x63\x01t"s), "newer-file");
    EXPECT_THAT(refusal([&] { events::decode_trace(call + "\xC8\x01\x09xyz"); }), HasSubstr("cut short"));
}

TEST(LaterFiles, HaveTheirUnknownChunksAndCapabilitiesSkipped) {
    const Scratch scratch;
    const std::string unknown = format::encode({.tag = "RNEW", .payload = "?"});
    format::Chunk start =
        format::to_chunk(format::RecordingStart{.shows = trace::Capabilities::named({"ordering"})});
    start.payload.replace(start.payload.find(R"(["ordering")"), 1, R"(["telepathy",)");
    const auto recording =
        format::load({scratch.write("a", format::file_header() + format::encode(start) + unknown)}).recording;
    EXPECT_THAT(recording->capabilities().names(), ElementsAre("ordering"));
    EXPECT_EQ(recording->trace->notes.at(0).id, "newer-file");

    const auto run =
        format::load({scratch.write("b", format::serialise(sample_run()) + unknown + unknown)}).runs.at(0);
    EXPECT_EQ(run.points.size(), sample_run().points.size());
    EXPECT_EQ(std::ranges::count(run.notes, events::skipped_data), 1);
}

TEST(VersionOneFiles, SayWhatTheyAreTooOldForAndGiveNullForIt) {
    const Json report = run_pinscope({"report", recording_path("train"), "--format", "json"}).json();
    EXPECT_THAT(listed_ids(report["notes"]), testing::Contains("old-file"));
    EXPECT_EQ(report["recording"]["shows"],
              Json::parse(R"(["kernels", "copy-times", "host-addresses", "kernel-arguments"])"));
    for (const char* key : {"gaps", "ordering", "device_allocations", "overhead"})
        EXPECT_EQ(report["recording"].at(key), nullptr) << key;
}

TEST(Stretches, KeepNoWorkThatCuptiRecordedAfterTheirEnd) {
    const auto copy = [](std::uint32_t call, Nanos start) {
        return events::Copy{.work = {events::Correlation{call}, {start, start + 5ns}}, .bytes = Bytes{call}};
    };
    const auto trace = events::decode_trace(
        encoded(events::Stretch{{100ns, 150ns}}, events::Stretch{{100ns, 200ns}},
                events::Call{.correlation = events::Correlation{1}, .span = {190ns, 195ns}}, copy(1, 300ns),
                copy(2, 310ns)));
    ASSERT_EQ(trace.copies.size(), 1U);
    EXPECT_EQ(trace.copies.front().bytes, 1_B);
    EXPECT_EQ(trace.stretches.size(), 1U);
}

}  // namespace
}  // namespace pinscope::test
