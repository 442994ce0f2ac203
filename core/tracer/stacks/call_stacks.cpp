#include "core/tracer/stacks/call_stacks.hpp"

#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {

std::uint32_t CallStacks::take_now(const Request& request, ThreadPart& part, TracedThread& thread) {
    const bool is_whole = request.need == StackNeed::whole || !thread.is_pythons;
    const std::uint32_t stack = table_.current(
        part.table, thread, is_whole ? StackTable::Depth::whole : StackTable::Depth::python_only);
    part.causes.clear();
    if (request.wants_causes && !thread.is_pythons && has_python())
        causes_.find(request.upload, request.now, part.causes);
    if (request.need == StackNeed::sampled) part.budget.spend(request.now, cupti_->now() - request.now);
    return stack;
}

void CallStacks::note_question(trace::Address address, ThreadPart& part, TracedThread& thread) {
    if (!thread.is_pythons || !is_pageable(address)) return;
    causes_.note_question(address, thread.number,
                          table_.current(part.table, thread, StackTable::Depth::python_only), cupti_->now());
}

}  // namespace pinscope::capture
