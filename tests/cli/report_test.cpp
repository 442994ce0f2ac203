#include "core/base/install_paths.hpp"
#include "core/base/text.hpp"
#include "core/report/file_names.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {
namespace {

std::string denoise(int version) {
    return source_path("docs/examples/denoise-" + std::to_string(version) + ".pinscope");
}

std::string markdown_of(std::vector<std::string> words) {
    words.insert(words.end(), {"--format", "md"});
    return run_pinscope(words).out;
}

TEST(Report, ItsFirstPageStandsAloneAndItsTablesComeLast) {
    const std::string html = run_pinscope({"report", denoise(1), "--format", "html"}).out;
    const std::string first = html.substr(0, html.find("<hr class"));
    EXPECT_THAT(first,
                AllOf(HasSubstr("denoise-1.pinscope. Recorded"), HasSubstr("97% of the time is lost"),
                      HasSubstr("<ol><li>First, change denoise.py:19, to save 719 ms, 51% of the 1.41 s"),
                      HasSubstr("to save 367 ms, 26% of the 1.41 s"), Not(HasSubstr("<table"))));
    EXPECT_EQ(first.find("<figure"), first.rfind("<figure"));
    std::size_t at = first.size();
    for (const char* next : {"A typical step: step ", "1. hidden-staging", "After the fix",
                             "2. pageable-transfer", "Appendix", "By line", "80 copies, 2.47 GiB", "Notes"})
        ASSERT_NE(at = html.find(next, at), std::string::npos) << next;
}

TEST(Report, WhatHoldsTheRunUpComesBeforeALesserFinding) {
    EXPECT_THAT(markdown_of({"report", recording_path("ordinary/ckpt")}),
                testing::ContainsRegex("1. First, move save.* at most 1.55 s, 45% of .*\n2. Then change "
                                       "ckpt.py:28, to save 93.0 ms once"));
}

TEST(Report, TakesATitleANoteAndSectionsButNeverDropsWhereItIsFrom) {
    const std::string text = markdown_of({"report", denoise(1), "--title", "Why *slow*", "--note",
                                          "One.\nTwo.", "--sections", "Tables,notes"});
    EXPECT_THAT(
        text, AllOf(testing::StartsWith("# Why \\*slow\\*\n\n> One.\n\n> Two.\n"), HasSubstr("Recorded 2026"),
                    HasSubstr("## By line"), Not(HasSubstr("What to do")), Not(HasSubstr("Fix, in"))));
    EXPECT_THAT(
        markdown_of({"lab", "--recorded", "-k", "upload", "--sections", "findings"}),
        AllOf(HasSubstr("not from this machine"), HasSubstr("as fast as"), Not(HasSubstr("Appendix"))));
    for (const auto& [option, value, cause] :
         {std::tuple("--sections", "pictures", "choose from summary, steps"),
          {"--kernel", "upload", "a lab run's points"}}) {
        const Finished refused = run_pinscope({"report", denoise(1), option, value});
        EXPECT_EQ(refused.status, 2);
        EXPECT_THAT(refused.err, HasSubstr(cause));
    }
    EXPECT_THAT(run_pinscope({"report", denoise(1), "--title", "x", "--format", "json"}).err,
                HasSubstr("json always holds everything"));
}

TEST(Report, RefusesToBeEmpty) {
    EXPECT_THAT(run_pinscope({"compare", denoise(1), denoise(3), "--sections", "notes"}).err,
                HasSubstr("none of those sections: choose from summary"));
}

TEST(Report, GoesIntoAFolderUnderASuggestedName) {
    const Scratch scratch;
    EXPECT_THAT(run_pinscope({"report", denoise(1), "-o", scratch.folder()}).err,
                HasSubstr("denoise-1-report.html"));
    run_pinscope({"compare", denoise(1), denoise(3), "-o", scratch.folder(), "--format", "md"});
    EXPECT_THAT(read_file(scratch / "denoise-1-report.html"), testing::StartsWith("<!DOCTYPE"));
    EXPECT_THAT(read_file(scratch / "denoise-1-vs-denoise-3.md"),
                HasSubstr("**A gain: denoise-3 is 7.91 times faster than denoise-1.**"));
}

TEST(Report, OfASavedLabRunHoldsWhatIsPicked) {
    const std::string lab = data_path("recordings/lab.pinscope");
    const Json picked = run_pinscope({"report", lab, "-k", "gather", "-m", "pinned,mapped", "-s", "1M..16M",
                                      "--format", "json"})
                            .json();
    EXPECT_EQ(picked["lab"].size(), 6U);
    EXPECT_THAT(run_pinscope({"report", lab, "-k", "nothing"}).err, HasSubstr("Its kernels are upload"));
}

TEST(Report, NamesFilesSoThatTheyCanBeToldApart) {
    EXPECT_THAT(
        report::distinct_names({{"/a/x/run.pinscope"},
                                {"/b/x/run.pinscope"},
                                {"/a/x/run.pinscope"},
                                {"/c/r0.json", "/c/r1.json"},
                                {}}),
        ElementsAre("a/x/run.pinscope", "b/x/run.pinscope", "a/x/run.pinscope (2)", "r0.json +1", ""));
    EXPECT_EQ(report::stem_of("vm.trace.json.gz +3"), "vm +3");
}

std::string why_no_pdf_text() {
    return std::filesystem::exists(helper_path("pinscope-pdf")) &&
                   std::filesystem::exists("/usr/bin/pdftotext")
               ? ""
               : "it needs Qt and pdftotext";
}

/// Poppler reads it, so this is what a reader would see.
std::string pdf_text_of(std::vector<std::string> words, const char* order) {
    const Scratch scratch;
    words.insert(words.end(), {"-o", scratch / "r.pdf"});
    run_pinscope(words);
    std::string text = Running({.arguments = {"pdftotext", order, scratch / "r.pdf", "-"}}).finish().out;
    for (std::size_t at = 0; (at = text.find("\u00A0", at)) != std::string::npos;) text.replace(at, 2, " ");
    return text;
}

TEST(Report, APdfLosesNoParagraph) {
    SKIP_IF(why_no_pdf_text());
    // Not f, i or l, which a font may join.
    const auto letters_in = [](std::string_view text) {
        std::string letters;
        std::ranges::copy_if(text, std::back_inserter(letters), [](char it) {
            return contains("abcdeghkmnoprstuvwy", std::string_view(&it, 1));
        });
        return letters;
    };
    for (const std::vector<std::string>& words : {std::vector<std::string>{"lesson", "basics", "--recorded"},
                                                  {"lesson", "early-return", "--recorded"},
                                                  {"lesson", "cost-of-pinning", "--recorded"},
                                                  {"report", recording_path("p02_pycuda_pooled_scale")},
                                                  {"compare", denoise(3), denoise(1)}}) {
        const std::string printed = letters_in(pdf_text_of(words, "-raw"));
        const std::string markdown = markdown_of(words);
        bool is_fenced = false;
        for (const auto line : split(markdown, '\n')) {
            is_fenced = is_fenced != line.starts_with("```");
            if (is_fenced || line.starts_with('|')) continue;
            // Its start, since a page's footer may come within it.
            EXPECT_TRUE(contains(printed, letters_in(line).substr(0, 24))) << line;
        }
    }
}

TEST(Report, ALabsPdfHasNoEmptyPageAndEndsNoneWithAKernelsVerdict) {
    SKIP_IF(why_no_pdf_text());
    const Scratch scratch;
    run_pinscope({"lab", "--recorded", "--kernel", "all", "-o", scratch / "all.pinscope"});
    const std::string text = pdf_text_of({"report", scratch / "all.pinscope"}, "-layout");
    const auto pages = split(std::string_view(text).substr(0, text.rfind('\f')), '\f');
    ASSERT_GT(pages.size(), 11U);
    for (const auto page : pages) {
        auto lines = split(page, '\n');
        std::erase_if(lines, [](std::string_view line) { return trim(line).empty(); });
        ASSERT_GT(lines.size(), 1U) << page;
        EXPECT_FALSE(trim(lines.end()[-2]).starts_with("At 256 MiB")) << page;
    }
}

TEST(Report, APdfNumbersItsPagesAndEndsNoneWithAHeading) {
    SKIP_IF(why_no_pdf_text());
    std::set<std::string> headings{"The data path of that line", "Achieved bandwidth", "Locked RAM",
                                   "Transfer sizes"};
    const std::string markdown = markdown_of({"report", denoise(1)});
    for (const auto line : split(markdown, '\n')) {
        if (line.starts_with('#')) headings.emplace(line.substr(line.find(' ') + 1));
    }
    // Each longer note moves every heading down the page.
    for (std::string note; note.size() < 60; note += "x\nx\nx\nx\n") {
        const std::string text = pdf_text_of(
            {"report", denoise(1), "--note", note, "--sections", "steps,findings,tables,charts,notes"},
            "-layout");
        const auto pages = split(std::string_view(text).substr(0, text.rfind('\f')), '\f');
        for (std::size_t page = 0; page < pages.size(); ++page) {
            const auto lines = split(pages[page], '\n');
            const std::string number =
                "Page " + std::to_string(page + 1) + " of " + std::to_string(pages.size());
            EXPECT_THAT(pages[page], HasSubstr(number));
            const auto footer =
                std::ranges::find_if(lines, [&](auto line) { return contains(line, number); });
            const auto last = std::find_if(std::make_reverse_iterator(footer), lines.rend(),
                                           [](auto line) { return !trim(line).empty(); });
            ASSERT_NE(last, lines.rend());
            EXPECT_THAT(headings, Not(Contains(trim(*last)))) << note.size();
        }
    }
}

}  // namespace
}  // namespace pinscope::test
