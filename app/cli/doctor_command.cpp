#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/text.hpp"
#include "core/io/native/lab_chunks.hpp"
#include "core/lab/client/measuring_process.hpp"
#include "core/report/table.hpp"

namespace pinscope::cli {
namespace {

std::string as_text(const lab::Diagnosis& diagnosis, const remote::Target& target) {
    constexpr std::array statuses{"ok", "warning", "FAILED"};
    std::string text;
    for (const auto& check : diagnosis.checks) {
        const std::string lead =
            fmt::format("{:8} {:14} ", statuses.at(static_cast<std::size_t>(check.status)), check.id);
        text += report::paragraph(check.text, lead, std::string(lead.size(), ' '));
    }
    return fmt::format(
        "{}\n{} {}\n", text, target.is_local() ? "This machine" : printable(target.host),
        diagnosis.first_failure() == nullptr
            ? "can measure."
            : "cannot measure. `pinscope lab --recorded`, `pinscope report` and the window still work.");
}

}  // namespace

int run_doctor(const DoctorOptions& options) {
    // Here, Ctrl-C need only end the process.
    std::optional<StopSignals> signals;
    if (!options.target.is_local()) signals.emplace();
    const lab::Diagnosis diagnosis = remote::diagnose(options.target, terminal_watch());
    if (StopSignals::received() != 0) return 128 + StopSignals::received();
    print(options.format == "json" ? format::encode_diagnosis(diagnosis)
                                   : as_text(diagnosis, options.target));
    return diagnosis.first_failure() == nullptr ? exit_status::done : exit_status::no_gpu;
}

}  // namespace pinscope::cli
