#pragma once

#include <variant>

#include "core/model/trace.hpp"

// What the analysis has to say, as data. The sentences are in core/report/wording.
namespace pinscope::analysis {

struct CopyCount {
    std::uint64_t uploads = 0;
    std::uint64_t downloads = 0;
};

struct Rate {
    Bytes bytes;
    Nanos time{};
};

struct Share {
    double of_one = 0;
};

struct Factor {
    double times = 0;
};

struct NamedTime {
    std::string name;
    Nanos time{};
};

/// A string is a name, such as a kernel's, and never a sentence.
using Value =
    std::variant<std::uint64_t, Bytes, Nanos, Rate, Share, Factor, CopyCount, trace::Id<trace::Site>,
                 std::vector<trace::Id<trace::Site>>, std::string, std::vector<NamedTime>>;

struct Fact {
    std::string_view name;
    Value value;
};

/// The JSON report gives its id and its facts' names, so they stay as they are once released.
struct Statement {
    std::string id;
    std::vector<Fact> facts{};
};

}  // namespace pinscope::analysis
