#pragma once

#include "core/tracer/calling_thread.hpp"

// What each kind of call means for the fingerprints.
namespace pinscope::capture {

inline WaitTarget wait_target_of(const ApiInfo& api, const CUpti_CallbackData& call) {
    if (api.target == TargetForm::stream)
        return {.stream = key_of(as<CUstream>(call.functionParams), api.is_per_thread)};
    return {.event = api.target == TargetForm::event ? as<const void*>(call.functionParams) : nullptr};
}

inline void fingerprint_before(Fingerprinter& prints, const ApiInfo& api, const CUpti_CallbackData& call,
                               const CallingThread& thread) {
    for (const AskedCopy& copy : thread.copies) prints.before_copy(thread.subject(api, copy), copy);
    if (api.kind == trace::CallKind::wait) prints.before_wait(wait_target_of(api, call), thread.number);
    for (const LockedBlock& block : thread.leaving) prints.before_release(block.block);
}

/// After a call that worked.
inline void fingerprint_after(Fingerprinter& prints, const ApiInfo& api, const CUpti_CallbackData& call,
                              const CallingThread& thread) {
    using trace::CallKind;
    if (thread.made_graph_node || api.graph_change != GraphChange::none)
        return;  // Nothing has been copied yet.
    if (api.kind == CallKind::wait || api.kind == CallKind::poll) {
        prints.after_wait(wait_target_of(api, call), thread.number);
    } else if (api.kind == CallKind::event_record) {
        const auto& asked = as<cuEventRecord_params>(call.functionParams);
        prints.event_recorded(asked.hEvent, key_of(asked.hStream, api.is_per_thread));
    }
    for (const AskedCopy& copy : thread.copies) prints.after_copy(thread.subject(api, copy), copy);
}

}  // namespace pinscope::capture
