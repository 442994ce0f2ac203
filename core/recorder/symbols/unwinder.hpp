#pragma once

#include <unordered_map>

#include "core/recorder/symbols/frame_resolver.hpp"

namespace pinscope::symbols {

/// Unwinds copies of one process's stacks. That is done here and not in the program, where a bad table would
/// be a crash.
class Unwinder {
public:
    explicit Unwinder(FrameResolver& resolver) : resolver_(&resolver) {}

    void add(const events::ModuleLoaded& module);
    /// Addresses within each frame's instruction, innermost first. Under Python it ends at the interpreter.
    std::vector<std::uint64_t> unwind(const events::RawSample& sample);
    [[nodiscard]] trace::Frame locate(std::uint64_t address) const;

private:
    struct Place {
        bool is_interpreter = false;
        std::optional<UnwindRule> rule{};
    };
    struct Registers {
        std::uint64_t instruction = 0;
        std::uint64_t stack_pointer = 0;
        std::uint64_t frame_pointer = 0;
    };
    enum class End : std::uint8_t { reached, lost, needs_frame_pointer };

    [[nodiscard]] const events::ModuleLoaded* module_at(std::uint64_t address) const;
    const Place& place_of(std::uint64_t address);
    End walk(const events::RawSample& sample, Registers& at, std::vector<std::uint64_t>& frames);

    FrameResolver* resolver_;
    std::map<std::uint64_t, events::ModuleLoaded> modules_by_end_;
    std::unordered_map<std::uint64_t, Place> places_;
};

}  // namespace pinscope::symbols
