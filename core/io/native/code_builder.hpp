#pragma once

#include <unordered_map>

#include "core/io/native/events.hpp"

namespace pinscope::events {

/// Joins one process's frames and stacks, which may arrive in any order, into rows of a trace's Code.
class CodeBuilder {
public:
    explicit CodeBuilder(trace::Code& code) : code_(&code) {}

    /// The row that a stack will have.
    trace::Id<trace::Stack> stack(std::uint32_t number);
    void add(const Frame& event) { frames_[event.number].push_back(code_->frames.add(event.frame)); }
    void add(const Stack& event) { definitions_[event.number] = event; }
    void finish();

private:
    [[nodiscard]] std::vector<trace::Id<trace::Frame>> frames_of(const Stack& stack) const;

    trace::Code* code_;
    std::unordered_map<std::uint32_t, std::vector<trace::Id<trace::Frame>>> frames_;
    std::unordered_map<std::uint32_t, trace::Id<trace::Stack>> rows_;
    std::map<std::uint32_t, Stack> definitions_;
};

}  // namespace pinscope::events
