#include "core/tracer/stream_table.hpp"

#include "core/tracer/driver_parameters.hpp"
#include "core/tracer/driver_queries.hpp"

namespace pinscope::capture {

TargetForm target_form_of(std::string_view function, int version) {
    if (function == "cuCtxSynchronize")
        return version == 1 ? TargetForm::current_context : TargetForm::context;
    if (function == "cuMemFree") return TargetForm::current_context;
    if (function == "cuEventSynchronize" || function == "cuEventQuery") return TargetForm::event;
    if (function.starts_with("cuEventRecord")) return TargetForm::event_and_stream;
    if (function == "cuStreamWaitEvent") return TargetForm::stream_and_event;
    if (function == "cuGraphLaunch") return TargetForm::graph_and_stream;
    const bool names_stream = function == "cuStreamSynchronize" || function == "cuStreamQuery" ||
                              function == "cuLaunchHostFunc" || function == "cuStreamAddCallback";
    return names_stream ? TargetForm::stream : TargetForm::none;
}

StreamChange stream_change_of(std::string_view function) {
    if (function == "cuStreamCreate" || function == "cuStreamCreateWithPriority") return StreamChange::create;
    if (function == "cuGreenCtxStreamCreate") return StreamChange::create_non_blocking;
    if (function.starts_with("cuStreamBeginCapture")) return StreamChange::begin_capture;
    return function == "cuStreamEndCapture" ? StreamChange::end_capture : StreamChange::none;
}

std::uint32_t StreamTable::number_of(CUcontext context) const {
    std::uint32_t number = 0;
    return context != nullptr && cupti_->cuptiGetContextId(context, &number) == CUPTI_SUCCESS ? number : 0;
}

events::StreamMade StreamTable::describe(const Named& stream, trace::StreamKind kind) const {
    events::StreamMade made{.context = number_of(stream.context), .kind = kind};
    if (made.context == 0) return made;
    cupti_->cuptiGetDeviceId(stream.context, &made.device);
    // Given a context, CUPTI refuses a stream of another.
    const bool is_default = std::bit_cast<std::uintptr_t>(stream.handle) <= last_default_handle;
    cupti_->cuptiGetStreamIdEx(is_default ? stream.context : nullptr, is_default ? nullptr : stream.handle,
                               is_default && kind == trace::StreamKind::blocking ? 1 : 0, &made.stream);
    if (made.stream != 0 && kind != trace::StreamKind::unknown) log_->add(made);
    return made;
}

void StreamTable::follow(StreamChange change, const CUpti_CallbackData& call) {
    if (change == StreamChange::begin_capture || change == StreamChange::end_capture) {
        if (change == StreamChange::begin_capture || captures_ > 0)
            captures_ += change == StreamChange::begin_capture ? 1 : -1;
        return;
    }
    const auto& asked = as<cuStreamCreate_params>(call.functionParams);
    const bool blocks =
        change == StreamChange::create && (asked.Flags & unsigned{CU_STREAM_NON_BLOCKING}) == 0;
    const auto made = describe({call.context, *asked.phStream},
                               blocks ? trace::StreamKind::blocking : trace::StreamKind::non_blocking);
    const std::scoped_lock lock(mutex_);
    // The handle of a stream that was destroyed.
    if (!created_.insert_or_assign(*asked.phStream, made).second) forget_handles();
}

const events::StreamMade& StreamTable::find(const Named& stream, ThreadPart& thread) {
    constexpr std::size_t most_known = 64;
    if (const std::uint64_t now = generation_; std::exchange(thread.generation, now) != now)
        thread.known.clear();
    for (const auto& [named, made] : thread.known) {
        if (named == stream) return made;
    }
    if (thread.known.size() == most_known) thread.known.clear();
    std::unique_lock lock(mutex_);
    if (const auto created = created_.find(stream.handle); created != created_.end())
        return thread.known.emplace_back(stream, created->second).second;
    lock.unlock();
    auto kind = trace::StreamKind::unknown;
    if (stream.handle == nullptr || stream.handle == CU_STREAM_LEGACY) kind = trace::StreamKind::legacy;
    if (stream.handle == CU_STREAM_PER_THREAD || (stream.handle == nullptr && stream.is_per_thread))
        kind = trace::StreamKind::blocking;
    return thread.known.emplace_back(stream, describe(stream, kind)).second;
}

std::optional<events::CallTarget> StreamTable::target_of(TargetForm form, const CUpti_CallbackData& call,
                                                         bool is_per_thread, ThreadPart& thread) {
    using enum TargetForm;
    const auto word = [&](std::size_t place) {
        return static_cast<void* const*>(call.functionParams)[place];
    };
    if (form == current_context || form == context) {
        auto* named = form == context ? static_cast<CUcontext>(word(0)) : nullptr;
        return events::CallTarget{.context = number_of(named != nullptr ? named : call.context)};
    }
    if (form == event) return events::CallTarget{.event = address_of(word(0))};
    auto* handle = static_cast<CUstream>(word(form == event_and_stream || form == graph_and_stream ? 1 : 0));
    const bool names_event = form == event_and_stream || form == stream_and_event;
    if (captures_ > 0 && is_capturing(handle == nullptr && is_per_thread ? CU_STREAM_PER_THREAD : handle))
        return std::nullopt;
    const auto& made = find({call.context, handle, is_per_thread}, thread);
    return events::CallTarget{.device = made.device,
                              .stream = made.stream,
                              .event = names_event ? address_of(word(form == stream_and_event ? 1 : 0)) : 0};
}

}  // namespace pinscope::capture
