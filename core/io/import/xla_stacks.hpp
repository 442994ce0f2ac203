#pragma once

#include "core/io/import/assembler.hpp"

namespace pinscope::import {

/// Gives calls their stacks, from the Python functions and the spans that were running round them.
class XlaStacks {
public:
    explicit XlaStacks(Assembler& assembler) : assembler_(&assembler) {}

    /// From "$file:line function".
    void add_function(trace::Id<trace::Thread> thread, trace::Span span, std::string_view name);
    void add_span(trace::Id<trace::Thread> thread, trace::Span span, trace::TextId name);

    void assign(trace::Id<trace::Thread> thread, std::vector<trace::Call*> calls, bool is_jax);
    /// Nothing on one of JAX's workers is the user's. `visit` is told when the task round each call began.
    void assign_on_worker(trace::Id<trace::Thread> thread, std::vector<trace::Call*> calls,
                          const std::function<void(trace::Call&, Nanos)>& visit);
    /// The same frames, for a call that another thread made on their behalf.
    trace::Id<trace::Stack> as_inferred(trace::Id<trace::Stack> stack);

    /// Whether any site is a Python function.
    [[nodiscard]] bool has_lines() const { return has_lines_; }

private:
    struct Scope {
        trace::Span span;
        trace::TextId name;
    };

    trace::Id<trace::Stack> stack_of(const std::vector<const Scope*>& open, bool is_jax);

    Assembler* assembler_;
    std::map<trace::Id<trace::Thread>, std::deque<Scope>> by_thread_;
    std::map<std::vector<trace::TextId>, trace::Id<trace::Stack>> known_;
    std::map<trace::Id<trace::Stack>, trace::Id<trace::Stack>> inferred_;
    bool has_lines_ = false;
};

}  // namespace pinscope::import
