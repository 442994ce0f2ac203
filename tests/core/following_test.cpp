#include <fmt/format.h>

#include <set>

#include "core/analysis/site_matching.hpp"
#include "core/io/native/trace_builder.hpp"
#include "tests/support/constructed.hpp"
#include "tests/support/program.hpp"

namespace pinscope::test {
namespace {

using events::Correlation;

trace::Code lines_of_one_function(std::uint32_t count, std::uint32_t first, bool has_source) {
    trace::Code code;
    for (std::uint32_t at = 0; at < count; ++at) {
        code.sites.add({.file = "model.py", .line = first + 5 * at, .function = "forward"});
        if (has_source) code.sources["model.py"][first + 5 * at] = fmt::format("x{} = batch.cuda()", at);
    }
    return code;
}

TEST(SiteMatching, ThousandsOfLinesThatMovedFarAllFindTheirMatch) {
    const auto matches =
        analysis::match_sites(lines_of_one_function(3000, 1, true), lines_of_one_function(3000, 4001, true));
    for (std::uint32_t at = 0; at < matches.size(); ++at) ASSERT_EQ(matches[at].index, at);
    const auto bare = analysis::match_sites(lines_of_one_function(3000, 1, false),
                                            lines_of_one_function(3000, 4002, false));
    EXPECT_EQ(std::set(bare.begin(), bare.end()).size(), bare.size());
    EXPECT_THAT(bare, Not(Contains(trace::Id<trace::Site>{})));
}

TEST(LinkSamples, GoToTheCardAndNotToItsNumber) {
    const auto mapped_bytes = [](const std::string& address) {
        events::Encoder sampler;
        for (const std::uint32_t device : {0U, 1U}) {
            sampler.add(events::Gpu{device, "card", fmt::format("0000:0{}:00.0", device)});
            sampler.add(
                events::LinkSample{{.span = {1s, 2s}, .to_device = {100 + device}, .device = device}});
        }
        events::Encoder process;
        process.add(events::Gpu{0, "card", address});
        process.add(
            events::Call{.correlation = Correlation{1}, .span = {1s, 1s}, .kind = trace::CallKind::launch});
        process.add(events::HostPointer{.correlation = Correlation{1}, .block = 1});
        process.add(events::Kernel{{.correlation = Correlation{1}, .span = {1s, 2s}}});
        events::TraceBuilder builder;
        const std::string samples = sampler.take();
        // As from two files of one invocation.
        builder.add_events(0, samples);
        builder.add_events(9, samples);
        builder.add_events(1, process.take());
        analysis::Totals totals;
        totals.add(std::move(builder).finish());
        return totals.transfers().at(0).bytes;
    };
    EXPECT_EQ(mapped_bytes("0000:01:00.0"), 101_B);
    EXPECT_EQ(mapped_bytes("0000:07:00.0"), std::nullopt);
}

TEST(VersionOneNotes, KeepTheirMeaning) {
    const auto kind_of = [](const std::string& text) {
        events::Encoder events;
        events.add(events::PlainNote{text});
        return events::decode_trace(events.take()).notes.at(0).kind;
    };
    EXPECT_EQ(kind_of("The program runs untraced: CUPTI was not found."), trace::NoteKind::work_missing);
    EXPECT_EQ(kind_of("This driver cannot describe a kernel's arguments, so mapped access is not seen: it "
                      "needs CUDA 12.4."),
              trace::NoteKind::use_unknown);
    EXPECT_EQ(kind_of("PCIe bytes were not measured: no rights."), trace::NoteKind::remark);
}

/// Twenty rounds of a kernel and a small pageable download.
std::vector<std::string> findings_if_downloads_return_after(Nanos call_time) {
    events::Encoder events;
    events.add(events::ProcessBegan{.pid = 1});
    std::uint32_t calls = 0;
    const auto call = [&](trace::CallKind kind, Nanos start, Nanos time, trace::Span work) {
        events.add(
            events::Call{.correlation = Correlation{++calls}, .span = {start, start + time}, .kind = kind});
        return events::DeviceWork{Correlation{calls}, work};
    };
    for (Nanos now = 1s; now < 1s + 80ms; now += 4ms) {
        events.add(events::Kernel{call(trace::CallKind::launch, now, 5us, {now + 10us, now + 1ms})});
        const auto work = call(trace::CallKind::async_copy, now + 10us, call_time, {now + 1ms, now + 1002us});
        events.add(events::Copy{work, 4_KiB, trace::Direction::d2h, trace::HostKind::pageable});
    }
    events.add(events::ProcessEnded{});
    const auto analysed = analysis::analyse(
        format::Recording{.trace = std::make_shared<trace::Trace>(events::decode_trace(events.take()))});
    std::vector<std::string> ids;
    ids.reserve(analysed.findings.found.size());
    for (const auto& finding : analysed.findings.found) ids.push_back(finding.id);
    return ids;
}

TEST(Findings, APageableDownloadThatDidNotHoldItsCallIsNoReadback) {
    EXPECT_THAT(findings_if_downloads_return_after(2ms), ElementsAre("sync-readback"));
    EXPECT_THAT(findings_if_downloads_return_after(900us), IsEmpty());
}

}  // namespace
}  // namespace pinscope::test
