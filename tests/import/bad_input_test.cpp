#include <random>

#include "core/io/native/chunks.hpp"
#include "tests/fuzz/read_anything.hpp"
#include "tests/import/fixtures.hpp"
#include "tests/support/constructed.hpp"

namespace pinscope::test {
namespace {

std::uint64_t copies_in(const Json& report) {
    std::uint64_t count = 0;
    for (const Json& row : report["transfers"]) count += row["count"].get<std::uint64_t>();
    return count;
}

std::string small_recording() {
    Constructed program;
    program.at(3, "x.cuda()")
        .copy(trace::Direction::h2d, trace::HostKind::pinned, 1_MiB, 30us)
        .kernel(5us)
        .range("step");
    return program.file();
}

/// A cut is refused with its cause, or gives what it holds, marked incomplete.
void expect_every_cut_is_honest(const std::string& whole) {
    const std::uint64_t all = copies_in(report_of(whole));
    std::uint64_t most = 0;
    for (std::size_t size = 0; size < whole.size(); ++size) {
        try {
            const Json report = report_of(whole.substr(0, size));
            ASSERT_EQ(report["source"]["complete"], false) << size;
            ASSERT_LE(copies_in(report), all) << size;
            most = std::max(most, copies_in(report));
        } catch (const InputError& error) {
            ASSERT_THAT(error.what(), HasSubstr("cannot read")) << size;
        }
    }
    EXPECT_EQ(most, all);
}

TEST(Cuts, OfARecording) {
    expect_every_cut_is_honest(small_recording());
}

TEST(Cuts, OfAPyTorchTrace) {
    const std::string text = fixture("kineto.json");
    expect_every_cut_is_honest(text.substr(0, text.size() - 1));
    expect_every_cut_is_honest(gzipped(text));
}

TEST(Cuts, OfXlasJson) {
    const std::string text = fixture("tensorflow.json");
    expect_every_cut_is_honest(text.substr(0, text.size() - 1));
}

TEST(Cuts, OfADatabase) {
    expect_every_cut_is_honest(fixture("nsys.sql"));
}

TEST(Limits, NestingAndUnpackedSizeAreRefusedByName) {
    EXPECT_THAT(refusal([] { report_of(R"({"a": )" + std::string(100'000, '[')); }),
                HasSubstr("nested deeper"));
    const std::string blanks = gzipped(std::string((16_MiB).count, ' '));
    std::string bomb = gzipped(R"({"traceEvents": [)");
    for (int member = 0; member < 40; ++member) bomb += blanks;
    EXPECT_THAT(refusal([&] { report_of(bomb); }), HasSubstr("unpacks to more than"));
}

TEST(Damage, IsNamedWithItsPlace) {
    std::string recording = small_recording();
    recording.at(60) ^= 1;
    EXPECT_THAT(refusal([&] { report_of(recording); }), HasSubstr("damaged at byte 12"));
    EXPECT_THAT(refusal([] { report_of(R"({"traceEvents": [{"ph" "X"}]})"); }),
                HasSubstr("malformed at byte 23"));
}

TEST(Damage, ImpossibleRowsAreCountedAsLost) {
    const Json report = report_of(R"x([
        {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy HtoD (Pinned -> Device)", "ts": 1, "dur": -5, "args": {"bytes": 1}},
        {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy HtoD (Pinned -> Device)", "ts": 1e300, "dur": 5, "args": {"bytes": 1}},
        {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy HtoD (Pinned -> Device)", "ts": 1, "dur": 5, "args": {"bytes": 1}}])x");
    EXPECT_EQ(report["source"]["lost_records"], 2);
    EXPECT_EQ(copies_in(report), 1U);
}

TEST(Damage, SeededMutationsAreReadOrRefused) {
    format::ChunkReader reader;
    reader.feed(read_file(recording_path("every_call")));
    std::string events(1, fuzz::as_events);
    while (const auto chunk = reader.next()) events += chunk->tag == "REVT" ? chunk->payload : "";

    std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): a failure must repeat.
    for (const std::string& sample :
         {events, fixture("kineto.json"), fixture("nsys.sql"), fixture("nvprof.sql"),
          fixture("tensorflow.json"), fixture("jax.xplane.pb")}) {
        std::set<bool> outcomes;
        for (int round = 0; round < 150; ++round) {
            std::string changed = sample;
            for (int change = 0; change <= round % 4; ++change)
                changed[1 + random() % (changed.size() - 1)] = static_cast<char>(random());
            outcomes.insert(fuzz::read_anything(changed));
        }
        EXPECT_THAT(outcomes, ElementsAre(false, true));
    }
}

TEST(RoundTrip, SeededCopiesComeBackExactly) {
    std::mt19937_64 random(2);  // NOLINT(cert-msc51-cpp)
    Constructed program;
    std::vector<std::pair<Bytes, Nanos>> written;
    for (int row = 0; row < 2000; ++row) {
        const auto [bytes, time] = written.emplace_back(Bytes{random() >> (24 + random() % 40)},
                                                        Nanos(random() >> (26 + random() % 38)));
        program.copy(static_cast<trace::Direction>(row % 2), trace::HostKind::pinned, bytes, time);
    }
    std::vector<std::pair<Bytes, Nanos>> read;
    const auto document = program.document();
    for (const auto& copy : document.recording->trace->copies)
        read.emplace_back(copy.bytes, copy.span.duration());
    EXPECT_EQ(read, written);
}

}  // namespace
}  // namespace pinscope::test
