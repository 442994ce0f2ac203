// `pinscope python`: what the Python package needs beside `report` and `check`. It is no interface for
// others.
#include <unistd.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/analysis/findings/catalog.hpp"
#include "core/base/text.hpp"
#include "core/io/native/overwriting.hpp"
#include "core/recorder/block.hpp"

namespace pinscope::cli {
namespace {

/// Whether one of these findings can be checked only in a deep recording. Throws InputError on an unknown id.
bool needs_deep(const std::string& ids) {
    const trace::Capabilities usual = record::Options().start().capabilities();
    const trace::Capabilities deep = record::Options{.deep = true}.start().capabilities();
    const auto is_only_deep = [&](const analysis::Need& need) {
        const auto* capability = std::get_if<trace::Capability>(&need);
        return capability != nullptr && deep.has(*capability) && !usual.has(*capability);
    };
    return std::ranges::any_of(chosen_ids({ids}), [&](std::string_view id) {
        return std::ranges::any_of(analysis::descriptor_of(id).needs, is_only_deep);
    });
}

void record_block(const PythonOptions& options) {
    record::Options asked = options.session;
    asked.command.arguments = options.program.all();
    asked.deep = asked.deep || needs_deep(options.ids);
    for (const std::string& cell : options.cells)
        asked.source_names[cell.substr(cell.find('=') + 1)] = cell.substr(0, cell.find('='));
    record::record_block(asked, {dup(STDOUT_FILENO), "the pipe to Python"},
                         {dup(STDIN_FILENO), "the pipe from Python"}, say);
}

void save_copy(const std::vector<std::string>& files, const std::filesystem::path& target) {
    const std::string content = read_file(files.at(0));
    if (files.size() > 1 || !content.starts_with(format::magic))
        throw InputError(
            "only a run from one .pinscope file can be saved: keep the files that it was loaded from");
    format::require_overwritable(target, format::Output::pinscope_file);
    replace_file(target, content);
}

}  // namespace

int run_python(const PythonOptions& options) {
    if (options.job == "block") {
        record_block(options);
    } else if (options.job == "save") {
        save_copy(options.program.all(), options.session.output.value());
    } else if (options.job == "check-ids") {
        chosen_ids({options.ids});
    } else if (const lab::Diagnosis found = sweep::find_gpus(); found.first_failure() != nullptr) {
        throw GpuError(found.first_failure()->text);
    }
    return exit_status::done;
}

}  // namespace pinscope::cli
