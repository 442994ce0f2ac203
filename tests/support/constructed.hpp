#pragma once

#include <set>

#include "core/analysis/analysis.hpp"
#include "core/io/native/encoder.hpp"
#include "core/io/native/recording_chunks.hpp"

namespace pinscope::test {

/// Writes a recording of one process, a call after another, for what no GPU at hand can show.
class Constructed {
public:
    Constructed();

    /// Later calls come from this line.
    Constructed& at(std::uint32_t line, const std::string& text, const std::string& file = "train.py");
    /// Later calls come from this thread, and give their work to this stream, which the default stream waits
    /// for.
    Constructed& on(std::uint32_t thread, std::uint32_t stream);
    /// For all streams.
    Constructed& wait();
    /// Blocking.
    Constructed& copy(trace::Direction direction, trace::HostKind kind, Bytes bytes, Nanos time);
    Constructed& kernel(Nanos time, const std::string& name = "work");
    Constructed& range(const std::string& name);
    /// A short call with no work, for which events can then be added.
    events::Correlation call_at(Nanos start, trace::CallKind kind);
    Constructed& add(const auto& event) {
        events_.add(event);
        return *this;
    }
    /// Gives it the bundled sweep's curves and link.
    Constructed& calibrated();

    /// The bytes of a .pinscope file.
    [[nodiscard]] std::string file() const;
    [[nodiscard]] format::Document document() const;
    [[nodiscard]] analysis::Analysis analysed() const { return analysis::analyse(document()); }

private:
    std::uint32_t text(const std::string& words);
    events::DeviceWork call(trace::CallKind kind, const std::string& name, Nanos time);

    events::Encoder events_;
    std::map<std::string, std::uint32_t> texts_;
    std::optional<lab::Run> calibration_;
    Nanos now_ = std::chrono::seconds(1);
    std::uint32_t calls_ = 0;
    std::map<std::pair<std::string, std::uint32_t>, std::uint32_t> stacks_;
    std::uint32_t stack_ = 0;
    std::uint32_t thread_ = 1;
    std::uint32_t stream_ = 7;
    std::set<std::uint32_t> streams_;
};

format::Document parse_file(const std::string& content);

}  // namespace pinscope::test
