#pragma once

#include <deque>

#include "core/base/text.hpp"
#include "core/model/trace.hpp"

namespace pinscope::import {

/// PyTorch's profiler keeps 128 MB of CUDA's records. Past that, operators go on, and the file looks whole.
class KinetoLimit {
public:
    void add_log_line(std::string_view line) {
        was_logged_ = was_logged_ || contains(line, "Exceeded max GPU buffer") ||
                      contains(line, "GPU stopped early? = 1");
    }
    void add_cuda_record(trace::Span span) {
        last_record_ = std::max(last_record_, span.end);
        ++records_;
    }
    void add_host_range(trace::Span span, std::string_view name) {
        (name.starts_with("ProfilerStep#") ? steps_ : operators_).push_back(span.start);
    }

    [[nodiscard]] std::optional<trace::Note> note() const {
        const auto after_the_last = [&](const std::deque<Nanos>& starts) {
            return std::ranges::count_if(starts, [&](Nanos start) { return start > last_record_; });
        };
        // One empty step follows the last call of step(). Without steps, the limit's size is the only other
        // sign.
        const bool is_inferred = (records_ > 0 && after_the_last(steps_) >= 2) ||
                                 (records_ >= 100'000 && after_the_last(operators_) >= 1000);
        if (!was_logged_ && !is_inferred) return std::nullopt;
        return trace::Note{
            "records-stop-early",
            std::string(was_logged_ ? "Incomplete: PyTorch's profiler says that it stopped recording the GPU "
                                      "early, since its buffer was full"
                                    : "Incomplete: operators go on after the last record of the GPU, as when "
                                      "the buffer of PyTorch's profiler is full") +
                ". Profile fewer steps, or use `pinscope record`.",
            trace::NoteKind::work_missing};
    }

private:
    std::deque<Nanos> steps_;
    std::deque<Nanos> operators_;
    Nanos last_record_{};
    std::uint64_t records_ = 0;
    bool was_logged_ = false;
};

}  // namespace pinscope::import
