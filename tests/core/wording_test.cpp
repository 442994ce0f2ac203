#include "core/report/wording.hpp"

#include <regex>

#include "core/analysis/findings/catalog.hpp"
#include "core/base/text.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

std::set<std::string> matches_in(const std::string& text, const std::string& pattern) {
    std::set<std::string> found;
    const std::regex expression(pattern);
    for (std::sregex_iterator match(text.begin(), text.end(), expression); match != std::sregex_iterator();
         ++match)
        found.insert((*match)[1]);
    return found;
}

/// The facts that each statement's wording names.
std::map<std::string, std::set<std::string>> worded_statements() {
    std::map<std::string, std::set<std::string>> statements;
    std::string id;
    for (const auto line : split(report::wording_text(), '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        if (!line.starts_with(' ')) id = line.substr(0, line.find(':'));
        statements[id].merge(matches_in(std::string(line), R"(\{([a-z_]+))"));
    }
    return statements;
}

// Some statements are made only on machines and in programs of which no recording is kept.
TEST(Wording, HasEveryStatementOfTheChecksAndAsksOnlyForTheirFacts) {
    const auto statements = worded_statements();
    std::set<std::string> other_ids{"fix-too-dear", "gain-taken-over", "only-waited", "may-reread",
                                    "wait-not-seen"};
    for (const auto& finding : analysis::finding_catalog())
        other_ids.insert({std::string(finding.name), std::string(finding.lesson)});
    std::set<std::string> made;
    for (const auto name : trace::capability_names) made.insert("lacks-" + std::string(name));
    for (const auto& file :
         std::filesystem::recursive_directory_iterator(source_path("core/analysis/findings"))) {
        if (file.path().extension() != ".cpp") continue;
        const std::string source = read_file(file.path());
        for (const std::string& id : matches_in(source, R"re("([a-z0-9]+(-[a-z0-9]+)+)")re")) {
            if (other_ids.contains(id)) continue;
            made.insert(id);
            if (!statements.contains(id)) continue;
            for (const std::string& fact : statements.at(id))
                EXPECT_TRUE(contains(source, '"' + fact + '"')) << id << " is not given " << fact;
        }
    }
    std::set<std::string> worded;
    for (const auto& [id, facts] : statements) worded.insert(id);
    EXPECT_EQ(made, worded);
}

TEST(Wording, WritesEachFactInItsUnitAndKeepsNamesAsTheyAre) {
    const trace::Trace trace;
    EXPECT_EQ(report::words_of(trace, analysis::Statement{"came-back-unchanged",
                                                          {{"bytes", 3_MiB}, {"trips", std::uint64_t{1}}}}),
              "3 MiB came down from the GPU and went up again unchanged, in 1 round trip.");
    EXPECT_EQ(
        report::words_of(trace, analysis::Statement{"copy-failed", {{"error", std::string("{error} {}")}}}),
        "It returned {error} {}, and moved nothing.");
    const auto share = [&](double of_one) {
        return report::words_of(
            trace, analysis::Statement{"saving-share",
                                       {{"share", analysis::Share{of_one}}, {"affected", Nanos(1s)}}});
    };
    EXPECT_THAT(share(0.002), HasSubstr("is under 1% of"));
    EXPECT_THAT(share(0.998), HasSubstr("is 99% of"));
    EXPECT_THAT(share(1), HasSubstr("is 100% of"));
}

}  // namespace
}  // namespace pinscope::test
