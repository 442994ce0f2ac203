#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "core/io/native/lab_chunks.hpp"
#include "core/lab/client/measuring_process.hpp"
#include "core/report/table.hpp"

namespace pinscope::cli {
namespace {

std::string as_text(const lab::Diagnosis& diagnosis) {
    constexpr std::array statuses{"ok", "warning", "FAILED"};
    std::string text;
    for (const auto& check : diagnosis.checks) {
        const std::string lead =
            fmt::format("{:8} {:14} ", statuses.at(static_cast<std::size_t>(check.status)), check.id);
        text += report::paragraph(check.text, lead, std::string(lead.size(), ' '));
    }
    return text + (diagnosis.first_failure() == nullptr
                       ? "\nThis machine can measure.\n"
                       : "\nThis machine cannot measure. `pinscope lab --recorded`, `pinscope report` and "
                         "the window still work.\n");
}

}  // namespace

int run_doctor(bool as_json) {
    const lab::Diagnosis diagnosis = sweep::diagnose();
    print(as_json ? format::encode_diagnosis(diagnosis) : as_text(diagnosis));
    return diagnosis.first_failure() == nullptr ? exit_status::done : exit_status::no_gpu;
}

}  // namespace pinscope::cli
