#pragma once

#include <memory>
#include <optional>

#include "core/model/stacks.hpp"

namespace pinscope::symbols {

/// How to find a function's caller from one of its instructions, on x86-64.
struct UnwindRule {
    bool counts_from_frame_pointer = false;        ///< Otherwise from the stack pointer.
    std::int64_t callers_stack = 0;                ///< The rest count from there.
    std::optional<std::int64_t> return_address{};  ///< None in a thread's outermost function.
    std::optional<std::int64_t> frame_pointer{};   ///< None if it is unchanged.
};

/// The names and lines of one program or shared library.
class ModuleSymbols {
public:
    /// A file that cannot be read has no symbols.
    explicit ModuleSymbols(const std::string& path);
    ModuleSymbols(const ModuleSymbols&) = delete;
    ModuleSymbols& operator=(const ModuleSymbols&) = delete;
    ~ModuleSymbols();

    /// `raw` with its function, file and line, after a frame for each function inlined there.
    [[nodiscard]] std::vector<trace::Frame> resolve(const trace::Frame& raw) const;
    /// None if the file has no rule there, or one of another form.
    [[nodiscard]] std::optional<UnwindRule> unwind_rule(std::uint64_t offset) const;
    /// Mangled; empty if unknown.
    [[nodiscard]] std::string_view function_at(std::uint64_t offset) const;

private:
    struct Index;
    std::unique_ptr<Index> index_;
};

}  // namespace pinscope::symbols
