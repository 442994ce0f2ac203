#pragma once

#include "app/gui/common/style.hpp"
#include "core/model/lab/diagnosis.hpp"

namespace pinscope::gui {

/// Opens each page's line on a machine that cannot measure. The cause is in the start page's details.
inline constexpr const char* no_gpu_here = "No NVIDIA GPU can be used here";

inline QString machine_line(const lab::Diagnosis& found) {
    if (found.gpus.empty() || found.first_failure() != nullptr)
        return QString(no_gpu_here) +
               ", so the lab and the lessons show real recordings until you pick a machine that has one. "
               "Traces open as usual.";
    const QString more = found.gpus.size() > 1 ? QString(" and %1 more").arg(found.gpus.size() - 1) : "";
    return "This machine's " + qt(found.gpus.front().gpu) + more +
           " can be measured, and the lessons run live.";
}

}  // namespace pinscope::gui
