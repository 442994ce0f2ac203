#pragma once

#include "core/analysis/analysis.hpp"
#include "core/lesson/expression.hpp"
#include "core/lesson/lesson.hpp"

namespace pinscope::lesson {

/// What one run of a lesson gave, live or recorded.
struct Results {
    struct Program {
        std::string output;
        analysis::RecordingAnalysis recording;
    };

    std::string provenance;
    bool is_live = false;
    lab::Run run;  ///< What `lab` was made from.
    analysis::LabAnalysis lab;
    std::map<std::string, Program, std::less<>> programs{};  ///< By variant.
    Values values{};
};

/// The machine, the lab's points and the compiled kernels. Beside it, each variant has a .pinscope and a
/// .txt.
inline constexpr const char* machine_file = "lab.pinscope";

/// Both throw InputError.
Results load_results(const std::filesystem::path& folder, bool is_live);
Results recorded_results(const Lesson& lesson);

}  // namespace pinscope::lesson
