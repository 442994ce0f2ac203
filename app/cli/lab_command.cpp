#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/io/native/lab_chunks.hpp"
#include "core/io/native/output_file.hpp"
#include "core/lab/client/measuring_process.hpp"
#include "core/lab/client/recorded.hpp"
#include "core/report/outlines.hpp"
#include "core/report/report.hpp"
#include "core/report/table.hpp"

namespace pinscope::cli {
namespace {

std::string list_choices() {
    constexpr auto left = report::Table::Align::left;
    report::Table kernels{.columns = {{"kernel", left}, {"", left}}};
    for (const auto& kernel : kernels::catalog())
        kernels.rows.push_back({std::string(kernel.name), std::string(kernel.summary)});
    report::Table modes{.columns = {{"mode", left}, {"", left}}};
    for (const auto& mode : lab::all_modes())
        modes.rows.push_back({std::string(mode.name), std::string(mode.summary)});
    return kernels.as_text() + '\n' + modes.as_text();
}

lab::Plan plan_from(const LabOptions& options) {
    if (options.own.source || options.own.setup) return own_kernel_plan(options);
    return {.device = options.device,
            .kernels = lab::parse_kernels(options.kernels),
            .modes = lab::parse_modes(options.modes.value_or(std::string(lab::default_modes))),
            .download_mode =
                options.download_mode ? std::optional(lab::parse_mode(*options.download_mode)) : std::nullopt,
            .sizes = lab::parse_sizes(options.sizes.value_or(std::string(lab::default_sizes))),
            .trace = !options.no_trace};
}

void measure_showing_progress(const remote::Target& target, const lab::Plan& plan,
                              const sweep::Listener& keep) {
    const StopSignals signals;
    const ProgressLine progress;
    const std::size_t planned = plan.cases().size();
    std::size_t done = 0;
    const auto listen = [&](const lab::Message& message) {
        keep(message);
        if (const auto* point = std::get_if<lab::Point>(&message)) {
            progress.show(fmt::format("[{}/{}] {}: {}", ++done, planned, point->asked.label(),
                                      format_duration(point->pass.median)));
        } else if (const auto* skip = std::get_if<lab::Skip>(&message)) {
            progress.show(fmt::format("[{}/{}] {}: skipped", ++done, planned, skip->asked.label()));
        }
    };
    try {
        remote::measure(target, terminal_watch(), plan, listen);
    } catch (const GpuError& error) {
        if (plan.own || !target.is_local()) throw;
        throw GpuError(
            fmt::format("{}. `pinscope lab --recorded` shows measurements that need no GPU.", error.what()));
    }
}

}  // namespace

int run_lab(const LabOptions& options) {
    if (options.list) {
        print(list_choices());
        return exit_status::done;
    }
    if (options.own.only_compile) return run_compile(options);
    const lab::Plan plan = plan_from(options);
    const auto& format = report::format_named(options.format);
    const auto tailoring = tailoring_for(format, options.tailoring);
    std::optional<format::OutputFile> file;
    if (options.output) {
        file.emplace(*options.output,
                     format::OutputFile::Options{
                         .may_replace = options.force,
                         .inputs = {options.own.source.value_or(""), options.own.setup.value_or("")}});
    }

    lab::Run run;
    bool has_started = false;
    const auto keep = [&](const lab::Message& message) {
        has_started = true;
        run.apply(message);
        if (file) file->append(format::to_chunk(message));
    };
    if (options.recorded) {
        for (const auto& message : sweep::pick(sweep::bundled_run(), plan).messages()) keep(message);
    } else {
        measure_showing_progress(options.target, plan, keep);
    }

    if (file) file->close();
    if (has_started) {
        const auto analysed = analysis::analyse(format::Document{.runs = {run}});
        print(format.render_outline != nullptr
                  ? report::render(format, report::outline_of(analysed), tailoring)
                  : format.render(analysed));
    }
    if (file && file->problem()) throw InputError(*file->problem());
    if (file && has_started) {
        const bool is_named_so = options.output->ends_with(".pinscope");
        say("saved " + file->path().string() +
            (is_named_so ? "" : " as a .pinscope file; `pinscope report` exports it"));
    }
    if (run.end.outcome == lab::Outcome::failed) throw GpuError(run.end.reason);
    return run.end.outcome == lab::Outcome::complete ? exit_status::done : 128 + StopSignals::received();
}

}  // namespace pinscope::cli
