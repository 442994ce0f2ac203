#include "tests/support/constructed.hpp"

#include "core/io/native/pinscope_file.hpp"
#include "tests/support/lab_samples.hpp"

namespace pinscope::test {

Constructed::Constructed() {
    events_.add(events::ProcessBegan{.pid = 1, .program = "python"});
}

std::uint32_t Constructed::text(const std::string& words) {
    const auto [entry, is_new] = texts_.try_emplace(words, texts_.size() + 1);
    if (is_new) events_.add(events::Text{entry->second, words});
    return entry->second;
}

Constructed& Constructed::at(std::uint32_t line, const std::string& text, const std::string& file) {
    const auto [known, is_new] = stacks_.try_emplace({file, line}, stacks_.size() + 1);
    stack_ = known->second;
    if (!is_new) return *this;
    events_.add(
        events::Frame{stack_, {.function = "step", .file = file, .line = line, .owner = trace::Owner::user}});
    events_.add(events::Stack{.number = stack_, .python = {stack_}});
    events_.add(events::SourceLine{file, line, text});
    return *this;
}

events::DeviceWork Constructed::call(trace::CallKind kind, const std::string& name, Nanos time) {
    const Nanos latency = std::chrono::microseconds(2);
    const trace::Span work{now_ + latency, now_ + latency + time};
    const events::Correlation correlation{++calls_};
    events_.add(events::Call{.correlation = correlation,
                             .span = {now_, work.end},
                             .kind = kind,
                             .thread = thread_,
                             .name = text(name)});
    if (stack_ != 0) events_.add(events::CallStack{stack_});
    now_ = work.end + latency;
    return {.correlation = correlation, .span = work, .stream = stream_};
}

events::Correlation Constructed::call_at(Nanos start, trace::CallKind kind) {
    const events::Correlation correlation{++calls_};
    const trace::Span span{start, start + std::chrono::microseconds(5)};
    events_.add(events::Call{.correlation = correlation, .span = span, .kind = kind, .thread = thread_});
    return correlation;
}

Constructed& Constructed::on(std::uint32_t thread, std::uint32_t stream) {
    thread_ = thread;
    stream_ = stream;
    if (streams_.insert(stream).second)
        events_.add(events::StreamMade{0, stream, 1, trace::StreamKind::blocking});
    return *this;
}

Constructed& Constructed::wait() {
    call(trace::CallKind::wait, "cuCtxSynchronize", Nanos::zero());
    return add(events::CallTarget{.context = 1});
}

Constructed& Constructed::copy(trace::Direction direction, trace::HostKind kind, Bytes bytes, Nanos time) {
    events_.add(events::Copy{call(trace::CallKind::copy, "cuMemcpy", time), bytes, direction, kind});
    return *this;
}

Constructed& Constructed::kernel(Nanos time, const std::string& name) {
    events_.add(events::Kernel{call(trace::CallKind::launch, "cuLaunchKernel", time), text(name)});
    return *this;
}

Constructed& Constructed::range(const std::string& name) {
    events_.add(events::Range{.span = {std::chrono::seconds(1), now_}, .thread = 1, .name = text(name)});
    return *this;
}

Constructed& Constructed::calibrated() {
    calibration_ = h100_calibration();
    return *this;
}

std::string Constructed::file() const {
    events::Encoder all = events_;
    all.add(events::ProcessEnded{});
    std::string content =
        format::file_header() +
        encode(format::to_chunk(format::RecordingStart{
            .command = {"python"}, .date = "2026-01-02T03:04:05Z", .reads_arguments = true}));
    content += encode(format::events_chunk(1, all.take()));
    if (calibration_) content += encode(format::calibration_chunk(*calibration_));
    return content + encode(format::to_chunk(format::RecordingEnd{.exit_code = 0, .wall_time = now_}));
}

format::Document Constructed::document() const {
    return parse_file(file());
}

format::Document parse_file(const std::string& content) {
    format::FileReader reader;
    reader.add([rest = content]() mutable { return std::exchange(rest, {}); });
    return std::move(reader).finish();
}

}  // namespace pinscope::test
