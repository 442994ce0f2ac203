// Under `pinscope boost`, CUPTI tells of boost's calls in place of the program's. They are left out, and the
// callbacks of the program's own call are made up from its arguments.
#include "core/tracer/call_recorder.hpp"

namespace pinscope::capture {
namespace {

CUpti_CallbackData as_callback(BoostedCall& boosted, CUpti_ApiCallbackSite site) {
    static CUresult success = CUDA_SUCCESS;
    return {.callbackSite = site,
            .functionName = boosted.call->function,
            .functionParams = &boosted.call->arguments,
            .functionReturnValue = &success,
            .context = static_cast<CUcontext>(boosted.context),
            .correlationData = &boosted.start,
            .correlationId = static_cast<std::uint32_t>(boosted.whole->correlation)};
}

}  // namespace

void CallRecorder::enter_boost(const boost::CopyCall& call) {
    calling_thread().boosted = {.call = &call};
}

void CallRecorder::on_boosts_call(const ApiInfo& api, const CUpti_CallbackData& call, CallingThread& thread) {
    if (call.callbackSite != CUPTI_API_ENTER || thread.is_in_callback) return;
    BoostedCall& boosted = thread.boosted;
    const events::Correlation correlation{call.correlationId};
    if (api.copies()) {
        // With no whole it is dropped: it is the probe before an upload, or the recording began within the
        // copy.
        if (!options_.light)
            boosted_.add_piece(correlation,
                               boosted.whole ? boosted.whole : std::make_shared<BoostedCopies::Whole>());
    } else if (api.kind == trace::CallKind::wait && !boosted.whole) {
        const auto known = copy_callbacks_.find(boosted.call->function);
        if (known == copy_callbacks_.end()) return;
        // The wait's number is free, since the wait is left out.
        boosted.whole =
            std::make_shared<BoostedCopies::Whole>(correlation, Bytes{boosted.call->arguments.bytes});
        boosted.callback = known->second;
        boosted.context = call.context;
        on_programs_call(boosted.callback, as_callback(boosted, CUPTI_API_ENTER), thread);
    }
}

void CallRecorder::leave_boost(boost::Outcome outcome) {
    CallingThread& thread = calling_thread();
    const std::unique_ptr<BoostedCall, void (*)(BoostedCall*)> boosted(&thread.boosted,
                                                                       [](BoostedCall* call) { *call = {}; });
    boosted->was_staged = outcome == boost::Outcome::staged;
    if (outcome != boost::Outcome::left && boosted->whole)
        on_programs_call(boosted->callback, as_callback(*boosted, CUPTI_API_EXIT), thread);
}

}  // namespace pinscope::capture
