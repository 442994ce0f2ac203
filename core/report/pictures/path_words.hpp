#pragma once

#include "core/analysis/data_path.hpp"

// What the stations and hops of a data path are called, in its picture and in text.
namespace pinscope::report {

/// Two short lines.
struct Caption {
    std::string name;
    std::string detail{};
};

/// The kind of the program's own array, which is not that of the copy if a buffer lies in between.
trace::HostKind array_kind(const analysis::Leg& leg);

Caption array_caption(const analysis::Leg& leg);
Caption buffer_caption(const analysis::Leg& leg);
Caption staging_caption(const analysis::Leg& leg);
Caption link_caption(const analysis::Leg& leg, const std::string& foreseen = {});
Caption kernel_caption(const analysis::DataPath& path);

}  // namespace pinscope::report
