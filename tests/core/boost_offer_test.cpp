#include "core/report/boost_offer.hpp"

#include "core/analysis/findings/copy_usage.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/report/report.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

format::Document kept_document(const std::string& name) {
    return format::load({recording_path(name)});
}

/// The `boost` key of the first finding with that id.
Json offer_in(const format::Document& document, std::string_view id) {
    const Json report = Json::parse(report::as_json(analysis::analyse(document)));
    for (const Json& finding : report["findings"]) {
        if (finding["id"] == id) return finding["boost"];
    }
    return "there is no " + std::string(id);
}

TEST(BoostOffer, ComesWithTheCommandWhereBoostWouldTakeTheCopiesOver) {
    auto document = kept_document("ordinary/frames");
    EXPECT_EQ(offer_in(document, "pageable-transfer")["command"], "pinscope boost -- PROGRAM");
    document.recording->start.command = {"./frames", "two words"};
    EXPECT_EQ(offer_in(document, "pageable-transfer")["try_command"], "pinscope try -- ./frames 'two words'");
    EXPECT_THAT(report::as_text(analysis::analyse(document)),
                AllOf(HasSubstr("With no edit"), HasSubstr("pinscope boost -- ./frames 'two words'")));
}

TEST(BoostOffer, IsNotMadeForCopiesThatAreSmallPinnedStridedOrBoostedAlready) {
    for (const char* id : {"small-transfers", "hidden-staging", "narrow-rows"})
        EXPECT_EQ(offer_in(kept_document(std::string(id) + "-faulty"), id), nullptr) << id;
    const auto boosted =
        analysis::analyse(format::load({source_path("resources/lessons/boost/recorded/right.pinscope")}));
    const analysis::Subject& subject = *boosted.recording->subject;
    const std::vector<std::uint32_t> rows{0, 1};
    EXPECT_EQ(analysis::usage_of(subject, rows).boostable, 0);
    EXPECT_THAT(report::as_text(boosted), HasSubstr("Boost made 6 uploads"));
}

}  // namespace
}  // namespace pinscope::test
