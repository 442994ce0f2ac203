#pragma once

#include "core/io/import/assembler.hpp"

namespace pinscope::import {

/// Gives calls their stacks, from the Python functions and the operators that were running round them.
class KinetoStacks {
public:
    explicit KinetoStacks(Assembler& assembler) : assembler_(&assembler) {}

    void add_function(trace::Id<trace::Thread> thread, trace::Span span, std::string_view name);
    /// In 2021 an operator carried its Python stack, innermost first, with ; between the frames.
    void add_operator(trace::Id<trace::Thread> thread, trace::Span span, std::string_view name,
                      std::string_view python_stack);
    void assign(std::span<trace::Call> calls);

    [[nodiscard]] bool has_functions() const { return has_functions_; }

private:
    struct Scope {
        trace::Span span;
        trace::TextId name;
        trace::TextId python_stack;  ///< Operators always have one, if only the empty text.
    };

    [[nodiscard]] trace::Id<trace::Stack> stack_of(const std::vector<const Scope*>& open);
    trace::Id<trace::Frame> python_frame(std::string_view name);

    Assembler* assembler_;
    std::vector<std::deque<Scope>> by_thread_;
    std::map<std::vector<trace::TextId>, trace::Id<trace::Stack>> known_;
    bool has_functions_ = false;
};

}  // namespace pinscope::import
