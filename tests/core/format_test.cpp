#include "core/analysis/analysis.hpp"
#include "core/io/native/chunks.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/io/native/trace_builder.hpp"
#include "core/report/report.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/lab_samples.hpp"

namespace pinscope::test {
namespace {

class LabFile : public testing::Test {
protected:
    format::Document load(std::string_view content) {
        return format::load({scratch.write("run.pinscope", content)});
    }

    Scratch scratch;
    std::string whole = format::serialise(sample_run());
};

TEST_F(LabFile, ReopensWithTheSameReport) {
    EXPECT_EQ(report::as_json(analysis::analyse(load(whole))),
              report::as_json(analysis::analyse(format::Document{.runs = {sample_run()}})));
}

TEST_F(LabFile, CutAtAnyByteGivesWhatItHoldsMarkedIncomplete) {
    std::size_t most_points = 0;
    for (std::size_t length = 0; length < whole.size(); ++length) {
        try {
            const auto run = load(whole.substr(0, length)).runs.at(0);
            EXPECT_EQ(run.end.outcome, lab::Outcome::cut_off);
            EXPECT_GE(run.points.size(), most_points);
            most_points = run.points.size();
        } catch (const InputError& error) {
            EXPECT_EQ(most_points, 0U);
            EXPECT_THAT(error.what(), HasSubstr(length == 0 ? "empty" : "cut off"));
        }
    }
    EXPECT_EQ(most_points, 2U);
}

TEST_F(LabFile, AnyChangedByteIsNoticed) {
    for (std::size_t at = 0; at < whole.size(); ++at) {
        std::string damaged = whole;
        damaged[at] = static_cast<char>(damaged[at] ^ 0x10);
        EXPECT_THAT(refusal([&] { load(damaged); }), HasSubstr("run.pinscope")) << at;
    }
}

TEST_F(LabFile, ALaterVersionAsksForAnUpdate) {
    whole[format::magic.size()] = 99;
    EXPECT_THAT(refusal([&] { load(whole); }), HasSubstr("update pinscope"));
}

TEST(Events, FindTheirCallWhateverTheirOrder) {
    const events::Correlation call{9};
    events::Encoder device;
    device.add(events::Copy{.work = {.correlation = call, .span = {30ns, 40ns}}, .bytes = 8_B});
    events::Encoder host;
    host.add(events::CopyRequest{.correlation = call, .source = 0xA0, .bytes = 8_B});
    host.add(events::Call{.correlation = call, .span = {10ns, 20ns}, .name = 1});
    host.add(events::Text{.number = 1, .text = "cuMemcpy"});

    const auto trace = events::decode_trace(device.take() + host.take());
    const auto& copy = trace.copies.at(0);
    EXPECT_EQ(trace.text(trace.calls[copy.call].name), "cuMemcpy");
    EXPECT_EQ(trace.requests[copy.request].source, 0xA0U);
    EXPECT_EQ(trace.extent(), (trace::Span{10ns, 40ns}));
}

}  // namespace
}  // namespace pinscope::test
