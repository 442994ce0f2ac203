// XLA's .trace.json.gz: Chrome trace events, with a process for each plane and a thread for each line.
#include "core/base/text.hpp"
#include "core/io/import/chrome_trace.hpp"
#include "core/io/import/importers.hpp"
#include "core/io/import/xla_profile.hpp"

namespace pinscope::import {
namespace {

/// The profiler keeps only so many of the earliest events, and does not say so. Its later versions keep more.
constexpr std::array<std::uint64_t, 2> event_caps{1'000'000, 5'000'000};

class XlaJsonReader {
public:
    XlaJsonReader(ByteSource& source, Assembler& assembler)
        : source_(&source), json_(source), profile_(assembler) {}

    format::RunDigest read() {
        using enum XlaProfile::Extent;
        const auto shape = read_chrome_trace(
            json_, [&](std::string_view /*key*/) { json_.scalar(); }, [&] { read_event(); });
        if (!shape.is_whole && events_ == 0) throw InputError("it is cut off before its first event");
        if (shape.is_whole) json_.expect_end();
        if (!shape.is_whole || source_->was_cut()) return profile_.finish(cut);
        return profile_.finish(std::ranges::count(event_caps, events_) > 0 ? capped : whole);
    }

private:
    void read_event() {
        ChromeEvent chrome;
        XlaEvent event;
        std::string_view given_name;
        chrome.read(json_, [&](std::string_view key) {
            const auto value = json_.scalar();
            if (key == "name") given_name = value;
            if (key == "long_name") event.name = value;
            event.set(xla_stat_named(key), value);
        });
        const std::uint64_t pid = whole_number(chrome.pid).value_or(0);
        const std::uint64_t tid = whole_number(chrome.tid).value_or(0);
        if (chrome.phase == "M") {
            if (chrome.name == "process_name") planes_[pid] = profile_.plane(given_name);
            if (chrome.name == "thread_name") line_names_[{pid, tid}] = given_name;
        } else if (chrome.phase == "X") {
            ++events_;
            if (event.name.empty()) event.name = chrome.name;
            event.span = chrome.span();
            const auto plane = planes_.find(pid);
            if (plane == planes_.end()) json_.fail("an event comes before the name of its process");
            profile_.add(XlaProfile::line(plane->second, tid, line_names_[{pid, tid}]), event);
        }
    }

    ByteSource* source_;
    JsonCursor json_;
    XlaProfile profile_;
    std::map<std::uint64_t, XlaProfile::Plane> planes_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> line_names_;
    std::uint64_t events_ = 0;
};

}  // namespace

// Its first process is named as a plane is.
bool is_xla_json(Input& input) {
    constexpr std::size_t reach = 160;
    const std::string_view start = input.start();
    const auto at = start.find(R"("process_name")");
    if (!may_be_json(start) || at == std::string_view::npos) return false;
    const auto near = start.substr(at - std::min(at, reach), 2 * reach);
    return contains(near, R"("/device:)") || contains(near, R"("/host:)");
}

format::RunDigest read_xla_json(Input& input, Assembler& assembler) {
    return XlaJsonReader(input.source(), assembler).read();
}

}  // namespace pinscope::import
