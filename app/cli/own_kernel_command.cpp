#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/lab/client/measuring_process.hpp"
#include "core/lab/user_kernel/guess.hpp"
#include "core/lab/user_kernel/setup.hpp"
#include "core/lab/user_kernel/signature.hpp"
#include "core/lab/user_kernel/source.hpp"
#include "core/report/outline.hpp"

namespace pinscope::cli {
namespace {

own::Setup starting_point(const OwnKernelOptions& options) {
    if (options.setup) return own::load_setup(*options.setup);
    const lab::Plan usual = lab::default_plan();
    const std::string& source = options.source.value();
    if (std::error_code problem;
        kernels::find(source) != nullptr && !std::filesystem::exists(source, problem))
        return {own::from_built_in(source), {}, usual.modes, usual.sizes};
    return {own::from_file(source), source, usual.modes, usual.sizes};
}

void guess_arguments(lab::OwnKernel& kernel) {
    if (own::kind_of(kernel.code) != own::CodeKind::source) return;
    auto signatures = own::signatures_in(kernel.code);
    std::vector<std::string> names;
    std::ranges::transform(signatures, std::back_inserter(names), &own::Signature::name);
    std::erase_if(signatures, [&](const auto& it) {
        return !kernel.entry.empty() && it.name != kernel.entry.substr(0, kernel.entry.find('<'));
    });
    if (signatures.size() != 1 && !names.empty())
        throw InputError("choose a kernel of " + kernel.name + " with --entry: " + join(names, ", "));
    const auto guessed =
        signatures.empty() ? std::nullopt : own::guess_arguments(signatures.front(), kernel.code);
    if (!guessed)
        throw InputError("the arguments cannot be guessed from " + kernel.name +
                         ": describe each with --arg");
    kernel.arguments = *guessed;
    std::string words;
    for (const auto& argument : kernel.arguments) words += " --arg " + shell_quoted(argument.text());
    if (!words.empty()) say("guessed from the source:" + words);
}

own::Setup setup_from(const LabOptions& options) {
    const OwnKernelOptions& asked = options.own;
    own::Setup setup = starting_point(asked);
    lab::OwnKernel& kernel = setup.kernel;
    kernel.entry = asked.entry.value_or(kernel.entry);
    kernel.grid = asked.grid.value_or(kernel.grid);
    kernel.block = asked.block.value_or(kernel.block);
    if (asked.shared_memory)
        kernel.shared_memory = asked.shared_memory == "0" ? 0_B : parse_size(*asked.shared_memory);
    if (asked.time_limit) kernel.time_limit = parse_duration(*asked.time_limit);
    if (!asked.arguments.empty()) kernel.arguments.clear();
    std::ranges::transform(asked.arguments, std::back_inserter(kernel.arguments), lab::Argument::parse);
    if (kernel.arguments.empty() && (!asked.only_compile || asked.save_setup)) guess_arguments(kernel);
    if (options.modes) setup.modes = lab::parse_modes(*options.modes);
    if (options.sizes) setup.sizes = lab::parse_sizes(*options.sizes);
    if (asked.save_setup) {
        lab::plan_for(kernel, setup.modes, setup.sizes);  // What cannot run is not saved.
        own::save_setup(*asked.save_setup, setup);
        say("saved " + *asked.save_setup);
    }
    return setup;
}

}  // namespace

lab::Plan own_kernel_plan(const LabOptions& options) {
    const own::Setup setup = setup_from(options);
    lab::Plan plan = lab::plan_for(setup.kernel, setup.modes, setup.sizes);
    if (const auto left_out = lab::left_out_of(setup.kernel, setup.modes)) say(*left_out);
    plan.device = options.device;
    plan.trace = !options.no_trace;
    return plan;
}

int run_compile(const LabOptions& options) {
    const lab::OwnKernel kernel = setup_from(options).kernel;
    const StopSignals signals;
    const auto made = remote::compile(options.target, terminal_watch(), kernel, options.device);
    if (!made) return 128 + StopSignals::received();
    const sweep::Compilation& compiled = *made;
    if (!compiled.log.empty()) say(compiled.log);
    if (compiled.kernels.empty()) say(kernel.name + " is packed in a way that only the driver reads");
    report::Outline outline;
    std::vector<std::string> names;
    for (const auto& facts : compiled.kernels) {
        names.push_back(facts.name);
        if (!facts.answers_to(kernel.entry)) continue;
        outline.heading(facts.summary());
        for (const auto& warning : facts.warnings) outline.say(warning, report::Tone::warning);
        if (!kernel.arguments.empty() && (!kernel.entry.empty() || compiled.kernels.size() == 1)) {
            for (const auto& fault : own::faults_in_call(kernel, facts))
                outline.say(fault, report::Tone::warning);
        }
        outline.code(facts.ptx);
    }
    if (!names.empty() && outline.blocks.empty())
        throw InputError(kernel.name + " has no kernel '" + kernel.entry + "': choose from " +
                         join(names, ", "));
    print(report::as_text(outline));
    return exit_status::done;
}

}  // namespace pinscope::cli
