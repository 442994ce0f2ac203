#pragma once

#include "core/analysis/evidence.hpp"
#include "core/model/capabilities.hpp"

namespace pinscope::analysis {

class FindingContext;

/// What a finding's fix does. Checks run in this order, and a copy goes to the first that explains it: so a
/// fix that removes a copy comes before one that speeds it up.
enum class Stage : std::uint8_t {
    mend_result,
    mend_call,
    read_quickly,
    use_as_intended,
    keep_on_gpu,
    send_changes,
    send_once,
    send_less,
    reshape,
    spare_the_host,
    free_streams,
    join_copies,
    stop_waiting,
    pin,
    mend_link,
    overlap,
    keep_device_buffers,
    lock_less
};

/// A capability, or a function that says why the recording will not do.
using Need = std::variant<trace::Capability, std::optional<Statement> (*)(const FindingContext&)>;

/// Each file in checks/ gives one, from a function in the namespace `check` that has the file's name.
struct Descriptor {
    std::string_view name;  ///< The finding's id.
    Stage stage{};
    void (*find)(FindingContext&) = nullptr;  ///< None if another finding's check reports this one too.
    std::vector<Need> needs{};                ///< Without one of these, the check does not run.
    std::vector<Need> needs_to_be_sure{};     ///< Without one, it runs, and its silence means nothing.
    std::string_view lesson;                  ///< The one that explains it.
    /// The fix changes the number, size or kind of its line's copies, so it has not been made while they
    /// stay.
    bool fix_changes_copies = false;
};

}  // namespace pinscope::analysis
