#pragma once

#include "core/lab/client/measuring_process.hpp"
#include "core/lesson/results.hpp"

namespace pinscope::lesson {

struct LiveOptions {
    Language language = Language::cpp;  ///< If the lesson has both.
    bool saves_recording = false;       ///< Into the lesson's folder.
    std::function<void(const std::string&)> tell;
    sweep::ShouldCancel should_cancel;
};

/// Runs its lab points and its two programs on the first GPU. Throws GpuError if this machine cannot,
/// InputError if the lesson is at fault, or Cancelled.
Results run_live(const Lesson& lesson, const LiveOptions& options);

// Its two halves, which may be on two machines.
void run_into(const Lesson& lesson, const LiveOptions& options, const std::filesystem::path& results);
Results take_live_results(const Lesson& lesson, const LiveOptions& options,
                          const std::filesystem::path& results);

}  // namespace pinscope::lesson
