#include <fmt/format.h>

#include <random>

#include "core/analysis/near_search.hpp"
#include "core/analysis/timeline/search.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/constructed.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test {
namespace {

TEST(SpanIndex, OverlapsALongSpanBehindAShortOneButNoneThatItOnlyTouches) {
    analysis::SpanIndex index;
    index.add({2s, 3s});
    index.add({1s, 9s});
    index.finish_unfolded();
    EXPECT_TRUE(index.overlaps({5s, 6s}));
    EXPECT_FALSE(index.overlaps({0s, 1s}));
    EXPECT_FALSE(index.overlaps({9s, 10s}));
}

TEST(SpanIndex, AtAnyZoomHidesNothingInventsNothingAndStaysSmall) {
    std::mt19937 random(3);  // NOLINT(cert-msc51-cpp)
    std::vector<trace::Span> spans;
    analysis::SpanIndex index;
    for (Nanos now{}; spans.size() < 20'000; now = spans.back().end) {
        const Nanos start = now + Nanos(random() >> (12 + random() % 20));
        index.add({start, start + Nanos(random() >> (12 + random() % 20))},
                  static_cast<std::uint32_t>(spans.size()));
        spans.push_back(index.before(Nanos::max())->span);
    }
    index.finish();
    for (Nanos pixel = 1ns; pixel < 1s; pixel *= 3) {
        const trace::Span view{spans[5000].start, spans[5000].start + 100 * pixel};
        const auto pieces = index.pieces(view, pixel);
        EXPECT_LE(pieces.size(), 202U);
        for (std::uint32_t number = 5000; number < spans.size() && spans[number].start <= view.end;
             ++number) {
            const trace::Span span = spans[number];
            const auto holder = std::ranges::find_if(pieces, [&](const auto& it) {
                return it.span.start <= span.start && span.end <= it.span.end;
            });
            ASSERT_NE(holder, pieces.end());
            ASSERT_TRUE(span.duration() <= 3 * pixel || holder->number == number) << pixel.count();
        }
        for (const auto& piece : pieces) {
            const auto next = std::ranges::lower_bound(spans, piece.span.start, {}, &trace::Span::start);
            for (auto it = next; it + 1 != spans.end() && (it + 1)->end <= piece.span.end; ++it)
                ASSERT_LE((it + 1)->start - it->end, pixel);
        }
    }
}

TEST(TrafficCurve, SpreadsEachTransferOverItsSpan) {
    analysis::TrafficCurve curve;
    curve.add({100ns, 300ns}, 400_B);
    curve.add({200ns, 250ns}, 100_B);
    curve.finish();
    EXPECT_THAT(curve.rates({0ns, 400ns}, 4), ElementsAre(0, 2, 3, 0));
}

TEST(TrafficCurve, AWideViewOfManyTransfersKeepsItsQuietStretchesEmpty) {
    analysis::TrafficCurve curve;
    for (const Nanos burst : {0ms, 30ms}) {
        for (Nanos start = burst; start < burst + 10ms; start += 1us)
            curve.add({start, start + 500ns}, 2000_B);
    }
    curve.finish();
    EXPECT_THAT(curve.rates({0ms, 40ms}, 8),
                testing::Pointwise(testing::DoubleNear(1e-3), {2, 2, 0, 0, 0, 0, 2, 2}));
}

using Item = analysis::TimelineItem;

analysis::Timeline timeline_of(const analysis::Analysis& analysed) {
    return analysis::Timeline(std::make_shared<const analysis::RecordingAnalysis>(*analysed.recording));
}

std::vector<std::string> names_in(const analysis::Timeline& timeline) {
    std::vector<std::string> names;
    for (const auto& row : timeline.rows())
        names.push_back(std::string(static_cast<std::size_t>(row.depth), ' ') + row.name);
    return names;
}

TEST(Timeline, HasRowsForTrafficStreamsThreadsAndRangesAndLinksACallToItsCopy) {
    Constructed program;
    program.at(4, "")
        .copy(trace::Direction::h2d, trace::HostKind::pageable, 1_MiB, 100us)
        .range("inner")
        .kernel(1us)
        .range("outer");
    const auto timeline = timeline_of(program.analysed());
    EXPECT_THAT(names_in(timeline),
                ElementsAre("critical path", "GPU 0", " GPU 0 stream 7", "link: uploads", "thread 1",
                            " thread 1 ranges", "  thread 1 ranges, level 2"));
    const Item copy{Item::Kind::copy, 0};
    EXPECT_EQ(timeline.partner(timeline.partner(copy).value()), copy);
    EXPECT_EQ(timeline.details(copy),
              "1 MiB pageable: 100 µs to upload, 10.5 GB/s; queued by cuMemcpy; at train.py:4");
}

TEST(Timeline, NoTwoRowsHaveOneName) {
    const auto names = names_in(
        timeline_of(Simulated("a: 3*(begin x, begin y, kernel 1ms, work 1ms, sync, end, end)\n"
                              "a process=2 gpu=1: 3*(begin x, begin y, kernel 1ms on=1, sync, end, end)")
                        .analysed()));
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
    EXPECT_THAT(names, Contains(testing::ContainsRegex("^   .*ranges, level 2")));
}

TEST(Timeline, TheGpuIsBusyCopyingOrIdleAndNeverTwoAtOnce) {
    const auto timeline = timeline_of(
        Simulated("main: 10*(up 100M pinned async on=1, kernel 1ms on=2, sync, work 3ms)").analysed());
    const analysis::TimelineRow& gpu = timeline.rows().at(timeline.overview_row());
    const trace::Span step = timeline.span_of({Item::Kind::step, 4});
    const auto time_in = [&](analysis::Role role) {
        return gpu.curves.at(role).rates(step, 1).front() * as_double(step.duration()) / 1e6;
    };
    EXPECT_NEAR(time_in(analysis::Role::kernel), 1, 0.01);
    EXPECT_NEAR(time_in(analysis::Role::transfer) + 1 + 3, as_double(step.duration()) / 1e6, 0.1);
    ASSERT_EQ(timeline.count_of(Item::Kind::gap), 9U);
    EXPECT_THAT(timeline.details({Item::Kind::gap, 2}),
                testing::ContainsRegex("^idle: 3.0.* the host spent 3.00 ms in schedule.py:4$"));
}

TEST(Timeline, AWaitPointsToWhatItWaitedForAndAGraphToAllItsKernels) {
    const auto timeline = timeline_of(
        Simulated("main: kernel 5ms slow on=1, kernel 1ms quick on=2, sync, graph 3 1ms, sync").analysed());
    const auto arrows_from = [&](trace::CallKind kind) {
        const auto& calls = timeline.trace().calls;
        std::vector<std::string> labels;
        for (const auto& [from, to] : timeline.arrows(
                 {Item::Kind::call, calls.id_of(*std::ranges::find(calls, kind, &trace::Call::kind)).index}))
            labels.push_back(timeline.label(to));
        return labels;
    };
    EXPECT_THAT(arrows_from(trace::CallKind::wait), ElementsAre("quick"));
    EXPECT_EQ(arrows_from(trace::CallKind::graph_launch).size(), 3U);
}

TEST(Search, FindsKernelsRangesLinesKindsStepsAndBuffers) {
    const auto analysed =
        Simulated(
            "main: 5*(begin Load, up 8M pageable, end, kernel 1ms ConvForward, down 1M pinned, work 1ms)")
            .analysed();
    const auto timeline = timeline_of(analysed);
    const auto buffers = analysis::buffers_of(*analysed.recording).value();
    const auto found = [&](std::string_view text) {
        std::map<Item::Kind, int> counts;
        for (const Item item : analysis::search(timeline, &buffers, text)) ++counts[item.kind];
        return counts;
    };
    using testing::Pair;
    EXPECT_THAT(found(" convf "), ElementsAre(Pair(Item::Kind::launch, 5)));
    EXPECT_THAT(found("load"), ElementsAre(Pair(Item::Kind::range, 5)));
    EXPECT_THAT(found("schedule.py:6"), ElementsAre(Pair(Item::Kind::host, 5)));
    EXPECT_THAT(found("step 3"), ElementsAre(Pair(Item::Kind::step, 1)));
    for (const std::string& text : std::vector<std::string>{
             "schedule.py:2", "upload", "buffer 1", fmt::format("{:#x}", buffers.all[{0}].address + 9)})
        EXPECT_THAT(found(text), ElementsAre(Pair(Item::Kind::copy, 5))) << text;
    std::stop_source stopped;
    stopped.request_stop();
    EXPECT_THAT(analysis::search(timeline, &buffers, "conv", stopped.get_token()), IsEmpty());
}

TEST(NearSearch, FindsThePartitionPointFromAnyStart) {
    for (std::vector<int> rows; rows.size() < 20; rows.push_back(static_cast<int>(rows.size()))) {
        for (int wanted = 0; wanted <= std::ssize(rows); ++wanted) {
            for (std::ptrdiff_t start = 0; start < 22; ++start) {
                std::ptrdiff_t last_found = start;
                const auto found =
                    analysis::search_near(rows, last_found, [&](int row) { return row < wanted; });
                ASSERT_EQ(found - rows.cbegin(), wanted) << rows.size() << ' ' << start;
            }
        }
    }
}

}  // namespace
}  // namespace pinscope::test
