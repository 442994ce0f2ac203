#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/model/kinds.hpp"
#include "core/model/table.hpp"

namespace pinscope::trace {

struct Frame {
    std::string function{};
    std::string file{};
    std::uint32_t line = 0;  ///< 0 if unknown.
    std::string module{};    ///< Empty for Python.
    std::uint64_t offset = 0;
    Owner owner = Owner::system;

    [[nodiscard]] bool is_python() const { return module.empty(); }
    /// "train.py:12 in step", or "main in app+0x1a2b" without a line.
    [[nodiscard]] std::string label() const;
};

/// The user's own innermost line. Without debug information it is only a function, and `line` is 0.
struct Site {
    std::string file;
    std::uint32_t line = 0;
    std::string function;

    [[nodiscard]] bool has_line() const { return line != 0; }
    /// "train.py:12".
    [[nodiscard]] std::string label() const;
};

struct Stack {
    std::vector<Id<Frame>> frames;  ///< Innermost first.
    Id<Site> site;
    std::uint32_t site_depth = 0;  ///< Which of the frames the site is.
    Framework framework = Framework::cpp;
    bool is_wrapped = false;  ///< Its site is the caller of a function that only wraps the copy.
    bool is_inferred =
        false;  ///< Its outer frames are those of another thread, which is taken to be the cause.
};

/// Where in the program things happened.
struct Code {
    Table<Frame> frames;
    Table<Stack> stacks;
    Table<Site> sites;
    std::map<std::string, std::map<std::uint32_t, std::string>> sources;  ///< By file and line.

    /// Works out the site and the framework of these frames. Equal sites get one row. The site is none of the
    /// first `passed_over` frames.
    Stack make_stack(std::vector<Id<Frame>> innermost_first, std::size_t passed_over = 0);

    [[nodiscard]] Id<Site> site_of(Id<Stack> stack) const { return stack ? stacks[stack].site : Id<Site>{}; }
    [[nodiscard]] Framework framework_of(Id<Stack> stack) const {
        return stack ? stacks[stack].framework : Framework::cpp;
    }
    [[nodiscard]] bool is_inferred(Id<Stack> stack) const { return stack && stacks[stack].is_inferred; }
    /// Empty if the line was not kept.
    [[nodiscard]] std::string_view source_at(const Site& site) const;

private:
    std::map<std::tuple<std::string, std::uint32_t, std::string>, Id<Site>> site_rows_;
};

}  // namespace pinscope::trace
