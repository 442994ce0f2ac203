#include "core/analysis/data_path.hpp"

#include <set>

#include "core/io/native/pinscope_file.hpp"
#include "core/lab/client/recorded.hpp"
#include "core/report/lab_pictures.hpp"
#include "core/report/outlines.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/known_programs.hpp"

// On real traces: the bundled sweep, the first release's, and kept recordings.
namespace pinscope::test {
namespace {

using Stager = analysis::Leg::Stager;

const analysis::LabAnalysis& bundled_lab() {
    static const auto lab = analysis::analyse(sweep::bundled_run());
    return lab;
}

lab::Point bundled_point(const std::string& kernel, lab::Mode mode) {
    return analysis::rows_of(bundled_lab().rows, kernel, 64_MiB).at(static_cast<std::size_t>(mode)).point;
}

void expect_route_of_its_mode(const analysis::Leg& leg, const lab::Case& asked) {
    EXPECT_EQ(leg.kind, lab::info(asked.mode).expected);
    const Stager by_cpu = asked.mode == lab::Mode::staged ? Stager::program : Stager::driver;
    EXPECT_EQ(leg.stager, lab::is_copied_by_cpu(asked.mode) ? by_cpu : Stager::none);
    EXPECT_EQ(leg.staging.is_inferred, leg.stager != Stager::none);
    EXPECT_GT(leg.link.time, 0ns);
    if (leg.is_mapped()) return;
    EXPECT_EQ(leg.link.bytes, asked.size);
    EXPECT_FALSE(leg.link.is_inferred);
}

TEST(DataPath, EveryModeHasItsRouteInBothDirections) {
    const auto released =
        analysis::analyse(format::load({source_path("tests/released/lab-h100.pinscope")}).runs.at(0));
    EXPECT_EQ(released.rows.size(), 891U);
    for (const auto* lab : {&bundled_lab(), &released}) {
        for (const auto& row : analysis::rows_of(lab->rows, "stencil")) {
            SCOPED_TRACE(row.point.asked.label());
            const auto path = analysis::path_of(*row.point.traced);
            ASSERT_EQ(path.legs.size(), 2U);
            EXPECT_EQ(path.legs[0].direction, trace::Direction::h2d);
            EXPECT_EQ(path.legs[1].direction, trace::Direction::d2h);
            for (const auto& leg : path.legs) expect_route_of_its_mode(leg, row.point.asked);
        }
    }
}

TEST(DataPath, AnUploadsReadRequestsAreNotCalledTheKernelsWrites) {
    const auto lab = analysis::analyse(
        format::load({source_path("tests/recordings/lab-mapped-output.pinscope")}).runs.at(0));
    const auto rows = analysis::rows_of(lab.rows, "reduce", 20_MiB);
    const auto overlapped =
        std::ranges::find(rows, lab::Mode::overlapped, [](const auto& row) { return row.point.asked.mode; });
    ASSERT_NE(overlapped, rows.end());
    const analysis::Leg down = analysis::path_of(*overlapped->point.traced).legs.back();
    EXPECT_GT(down.link.bytes, 1_MiB);  // The output is 5 KiB.
    EXPECT_TRUE(down.counts_requests);
    EXPECT_FALSE(
        analysis::path_of(*bundled_point("index", lab::Mode::mapped).traced).legs.back().counts_requests);
}

TEST(DataPath, FollowsTheTraceAndNotTheModeThatWasAskedFor) {
    lab::Point point = bundled_point("upload", lab::Mode::pageable);
    point.asked.mode = lab::Mode::mapped;
    const auto picture = report::race_of(std::array{analysis::analyse(point)}, report::Remark::what_it_is);
    EXPECT_THAT(report::path_in_words(picture),
                ElementsAre(HasSubstr("mapped: pageable array -(CPU copy: 64 MiB")));
    EXPECT_EQ(picture.lanes.at(0).remark.substr(0, 12), "Not as asked");
}

TEST(DataPath, MappedBytesAreCountedOrUnknownAndThenTheHopIsDashed) {
    lab::TracedPass traced = *bundled_point("reuse", lab::Mode::mapped).traced;
    const auto is_dashed = [&] {
        return report::as_svg(
                   report::scene_of(report::PathPicture{"", {{"", analysis::path_of(traced)}}}, {900, 0}))
                   .find("dasharray") != std::string::npos;
    };
    EXPECT_GT(analysis::path_of(traced).legs.at(0).link.bytes, 64_MiB * 8);
    EXPECT_FALSE(is_dashed());
    traced.trace.link.clear();
    EXPECT_EQ(analysis::path_of(traced).legs.at(0).link.bytes, std::nullopt);
    EXPECT_TRUE(is_dashed());
}

TEST(DataPath, TheReplayKeepsTheTracesOrder) {
    const auto in_turn = analysis::path_of(*bundled_point("stencil", lab::Mode::pinned).traced);
    const Nanos quarter = in_turn.extent.duration() / 4;
    EXPECT_TRUE(in_turn.legs[0].link.is_at_work(quarter));
    EXPECT_NEAR(in_turn.legs[0].link.progress_at(quarter), 0.5, 0.12);
    EXPECT_EQ(in_turn.legs[1].link.progress_at(quarter), 0);
    EXPECT_EQ(in_turn.legs[1].link.progress_at(in_turn.extent.duration()), 1);
    const auto overlapped = analysis::path_of(*bundled_point("stencil", lab::Mode::overlapped).traced);
    for (const auto& leg : overlapped.legs)
        EXPECT_NEAR(leg.link.progress_at(overlapped.extent.duration() / 2), 0.5, 0.2);
}

TEST(DataPath, AFindingShowsThatOfItsLine) {
    const auto words_for = [](const std::string& name) {
        const auto recording = analysis::analyse(*format::load({recording_path(name)}).recording);
        return report::path_in_words({"", {{"", recording.paths.at(recording.findings.found.at(0).site)}}});
    };
    EXPECT_THAT(words_for("pageable-transfer-faulty"), testing::Each(HasSubstr("driver's staging buffer")));
    EXPECT_THAT(words_for("hidden-staging-faulty"),
                testing::Contains(HasSubstr("framework's staging buffer")));
    EXPECT_THAT(words_for("pin-churn-faulty"), testing::Contains(HasSubstr("-> pinned array")));
    EXPECT_THAT(words_for("mapped-reread-link"),
                testing::Contains(HasSubstr("mapped array -(the kernel reads: ")));
}

TEST(Pictures, EveryPointsTextStaysWholeAndInside) {
    for (const auto& row : bundled_lab().rows) {
        const auto picture = report::race_of({&row, 1});
        const report::Scene scene = report::scene_of(picture, {830, 0}, picture.duration() / 3);
        for (const auto& shape : scene.shapes) {
            const auto* text = std::get_if<report::Scene::Text>(&shape);
            if (text == nullptr) continue;
            EXPECT_FALSE(text->text.ends_with("…")) << row.point.asked.label() << ": " << text->text;
            EXPECT_LT(text->at.y, scene.size.height);
        }
    }
}

TEST(Pictures, ANameStaysTextAndIsCutToItsRoom) {
    const std::string svg = report::as_svg(
        report::scene_of(report::Bars{"<t>", {{"<b>\xFF" + std::string(500, 'W'), 1, "1"}}}, {800, 0}));
    EXPECT_THAT(svg, AllOf(HasSubstr("&lt;b&gt;"), HasSubstr("W…</text>"), Not(HasSubstr("<b>")),
                           Not(HasSubstr("\xFF"))));
}

TEST(Pictures, NoTwoModesShareAMarkerOrAShade) {
    std::set<report::Chart::Marker> markers;
    std::set<std::string_view> shades;
    for (const auto& mode : lab::all_modes()) {
        const auto look = report::look_of(mode.mode, mode.expected);
        markers.insert(look.marker);
        shades.insert(look.colour());
    }
    EXPECT_EQ(markers.size(), 9U);
    EXPECT_EQ(shades.size(), 9U);
}

TEST(Pictures, LatencyIsShownAsTheTimeOfARead) {
    const auto chart = report::sweep_chart(analysis::rows_of(bundled_lab().rows, "latency"), std::nullopt);
    EXPECT_EQ(chart.y.label, "time of a read");
    const auto read = [](lab::Mode mode) {
        return analysis::time_per_access(bundled_point("latency", mode)).value();
    };
    EXPECT_GT(read(lab::Mode::mapped), 2 * read(lab::Mode::pinned));
}

TEST(Pictures, TheBreakEvenLinesCrossWhereTheVerdictSays) {
    const auto pageable = bundled_point("upload", lab::Mode::pageable);
    const auto pinned = bundled_point("upload", lab::Mode::pinned);
    const auto chart =
        report::break_even_chart(std::array{analysis::analyse(pageable), analysis::analyse(pinned)});
    const auto reuses = static_cast<double>(analysis::reuses_to_pay(pinned, pageable).value());
    const auto [uses, total] = chart.series.back().points.at(0);
    EXPECT_EQ(uses, reuses);
    EXPECT_LE(total, as_double(pageable.pinning) + uses * as_double(pageable.pass.median));
    EXPECT_GT(total - as_double(pinned.pass.median), (uses - 1) * as_double(pageable.pass.median));
}

TEST(LabMap, ACellTakesTheKindThatTheTraceShowedAndIsGreyIfKindsAreLevel) {
    const auto row_at = [](lab::Mode mode, Nanos time) {
        lab::Point point = bundled_point("upload", mode);
        point.pass = {time, time, time, 16, true};
        point.turns.clear();
        return analysis::analyse(point);
    };
    const auto one_kind = analysis::map_of(std::array{
        row_at(lab::Mode::pinned, 1ms), row_at(lab::Mode::pooled, 1ms), row_at(lab::Mode::mapped, 2ms)});
    EXPECT_THAT(one_kind.cells.at(0).kinds, ElementsAre(trace::HostKind::pinned));
    EXPECT_EQ(report::headline_of(one_kind), "Of 1 case, pinned memory wins in 1.");
    EXPECT_TRUE(analysis::map_of(std::array{row_at(lab::Mode::pinned, 1ms), row_at(lab::Mode::mapped, 1ms)})
                    .cells.at(0)
                    .is_level());
}

}  // namespace
}  // namespace pinscope::test
