#include <fmt/core.h>
#include <unistd.h>

#include <set>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/analysis/findings/catalog.hpp"
#include "core/base/names.hpp"
#include "core/io/import/open.hpp"
#include "core/report/outlines.hpp"
#include "core/report/report.hpp"

namespace pinscope::cli {
namespace {

analysis::Analysis analyse_files(const std::vector<std::string>& files) {
    return analysis::analyse(import::open({files.begin(), files.end()}));
}

/// Empty stands for all.
std::vector<std::string_view> chosen_ids(const std::vector<std::string>& lists) {
    std::vector<std::string_view> ids;
    for (const auto& list : lists) {
        for (const auto word : split(list, ',')) {
            if (lower(trim(word)) == "all") return {};
            ids.push_back(find_by_name(analysis::finding_catalog(), word, "finding").name);
        }
    }
    return ids;
}

}  // namespace

const report::Format& format_of(const ReportOptions& options) {
    const auto& format = options.format ? report::format_named(*options.format)
                                        : report::format_for(options.output.value_or(""));
    if (format.name == "pdf" && !options.output && isatty(STDOUT_FILENO) != 0)
        throw InputError("a PDF is not for the terminal: name a file with -o");
    return format;
}

void deliver(const ReportOptions& options, std::string_view content) {
    const std::vector<std::filesystem::path> inputs(options.files.begin(), options.files.end());
    options.output && *options.output != "-" ? report::write(*options.output, content, inputs)
                                             : print(content);
}

int run_report(const ReportOptions& options) {
    const auto& format = format_of(options);
    deliver(options, format.render(analyse_files(options.files)));
    return exit_status::done;
}

int run_compare(const ReportOptions& options) {
    const auto& format = format_of(options);
    deliver(options, format.render_comparison(analysis::compare(analyse_files({options.files.at(0)}),
                                                                analyse_files({options.files.at(1)}))));
    return exit_status::done;
}

int run_check(const CheckOptions& options) {
    const auto ids = chosen_ids(options.fail_on);
    const auto is_chosen = [&](const std::string& id) {
        return ids.empty() || std::ranges::count(ids, id) > 0;
    };
    const analysis::Analysis analysed = analyse_files(options.files);
    if (!analysed.recording)
        throw InputError(options.files.front() +
                         " is a lab run, which has no findings: check a program's trace");
    const auto& recording = *analysed.recording;
    // Silence must not pass for a clean run.
    if (recording.findings.not_evaluated.size() == analysis::finding_catalog().size())
        throw InputError("nothing can be checked. " + recording.headline);

    std::vector<analysis::Finding> found = recording.findings.found;
    if (options.baseline) {
        found.clear();
        for (const auto& change : analysis::compare(analyse_files({*options.baseline}), analysed).findings) {
            if (change.status == analysis::FindingChange::Status::appeared) found.push_back(*change.after);
        }
    }
    std::erase_if(found, [&](const auto& finding) { return !is_chosen(finding.id); });

    for (const auto& warning : recording.warnings) say(warning);
    std::set<std::string_view> evaluated(ids.begin(), ids.end());
    for (const auto& [id, why] : recording.findings.not_evaluated) {
        if (evaluated.erase(id) > 0) say(fmt::format("{} was not evaluated, because {}", id, why));
    }
    if (!ids.empty() && evaluated.empty()) throw InputError("none of the chosen findings can be checked");
    report::Outline outline;
    for (const auto& finding : found) {
        outline.heading(report::title_of(recording, finding), 3);
        report::add_finding(outline, recording, finding);
    }
    const std::string what = options.baseline ? "new finding" : "finding";
    outline.heading(found.empty() ? "Passed: no " + what + (ids.empty() ? "s." : "s of the chosen kinds.")
                                  : "Failed: " + counted(found.size(), what, what + 's') + '.');
    print(report::as_text(outline));
    return found.empty() ? exit_status::done : exit_status::found_something;
}

}  // namespace pinscope::cli
