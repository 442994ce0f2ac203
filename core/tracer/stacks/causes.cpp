#include "core/tracer/stacks/causes.hpp"

#include "core/tracer/careful_read.hpp"

namespace pinscope::capture {
namespace {

constexpr std::size_t compared_bytes = 64;
constexpr std::size_t most_questions = 256;
/// Time enough to stage an array of gigabytes.
constexpr Nanos longest_handover = std::chrono::seconds(5);
/// With more than this, no one of them would be likely.
constexpr std::size_t most_candidates = 8;
constexpr Nanos code_is_known_for = std::chrono::seconds(1);

/// Empty if they cannot be read.
std::string bytes_at(trace::Address address, std::size_t count) {
    std::string bytes(count, '\0');
    return read_with_care(address, bytes) ? bytes : "";
}

}  // namespace

void Causes::note_question(trace::Address address, std::uint32_t thread, std::uint32_t stack, Nanos now) {
    // The array's size is not known, and the next page may not be there.
    constexpr std::size_t page = 4096;
    std::string first = bytes_at(address, std::min(compared_bytes, page - address % page));
    if (first.empty() || stack == 0) return;
    const std::scoped_lock lock(mutex_);
    if (questions_.size() == most_questions) questions_.pop_front();
    questions_.push_back({address, std::move(first), {thread, stack, trace::CauseKind::handed_over}, now});
}

std::optional<events::CallCause> Causes::answer(const AskedCopy& upload) {
    const std::size_t length = std::min<std::size_t>(compared_bytes, upload.bytes.count);
    const std::size_t last_at = upload.bytes.count - length;
    const std::string first = bytes_at(upload.source, length);
    const std::string last = bytes_at(upload.source + last_at, length);
    if (first.empty()) return std::nullopt;
    auto best = questions_.end();
    for (auto question = questions_.begin(); question != questions_.end(); ++question) {
        if (!first.starts_with(std::string_view(question->first_bytes).substr(0, length))) continue;
        // The array may be gone once it is staged, so its end only settles a tie. A longer array of one
        // repeated value would go on as it is.
        const bool ends_alike = bytes_at(question->address + last_at, length) == last &&
                                bytes_at(question->address + upload.bytes.count, length) != last;
        if (best == questions_.end() || ends_alike) best = question;
        if (ends_alike) break;
    }
    if (best == questions_.end()) return std::nullopt;
    const events::CallCause cause = best->cause;
    questions_.erase(best);
    return cause;
}

void Causes::add_waiting(std::vector<events::CallCause>& causes) {
    if (const std::uint64_t now = threads_->generation(); std::exchange(generation_, now) != now) {
        candidates_.clear();
        for (auto& thread : threads_->all()) {
            if (thread->is_pythons && !thread->has_ended) candidates_.push_back({std::move(thread)});
        }
    }
    if (candidates_.size() > most_candidates) return;
    PythonStackReader::Positions positions;
    for (Candidate& candidate : candidates_) {
        const TracedThread& thread = *candidate.thread;
        const auto before = thread.cpu_time();
        if (!before) continue;
        if (before != candidate.cpu_time) {
            stacks_->python().read_other(thread, known_code_, positions);
            // One that runs waits for nothing.
            if (thread.cpu_time() != before) continue;
            candidate.cpu_time = before;
            candidate.stack = stacks_->stack_of(positions);
        }
        if (candidate.stack != 0)
            causes.push_back({thread.number, candidate.stack, trace::CauseKind::waiting});
    }
}

void Causes::find(const AskedCopy* upload, Nanos now, std::vector<events::CallCause>& causes) {
    const std::scoped_lock lock(mutex_);
    while (!questions_.empty() && questions_.front().time + longest_handover < now) questions_.pop_front();
    if (const auto cause = upload != nullptr && !questions_.empty() ? answer(*upload) : std::nullopt)
        return causes.push_back(*cause);
    if (now > known_since_ + code_is_known_for) {
        known_code_.clear();
        known_since_ = now;
    }
    add_waiting(causes);
}

}  // namespace pinscope::capture
