// PyTorch profiler traces: Chrome trace events, told apart by their category.
#include "core/base/text.hpp"
#include "core/io/import/importers.hpp"
#include "core/io/import/json_cursor.hpp"
#include "core/io/import/kineto_stacks.hpp"

namespace pinscope::import {
namespace {

using trace::Direction;
using trace::HostKind;

struct KinetoEvent {
    std::string_view phase, category, name, pid, tid, start, duration;
    std::string_view correlation, bytes, device, stream, python_stack;
};

HostKind kind_of_memory(std::string_view word) {
    if (word.starts_with("Pageable")) return HostKind::pageable;
    if (word.starts_with("Pinned")) return HostKind::pinned;
    if (word.starts_with("Managed")) return HostKind::managed;
    return word.starts_with("Device") || word.starts_with("Array") ? HostKind::none : HostKind::unknown;
}

/// From "Memcpy HtoD (Pageable -> Device)", or ROCm's older "CopyHostToDevice".
trace::Copy copy_named(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, Direction>, 14> directions{
        {{"HtoD", Direction::h2d},
         {"HtoA", Direction::h2d},
         {"DtoH", Direction::d2h},
         {"AtoH", Direction::d2h},
         {"DtoD", Direction::d2d},
         {"AtoA", Direction::d2d},
         {"AtoD", Direction::d2d},
         {"DtoA", Direction::d2d},
         {"PtoP", Direction::p2p},
         {"HtoH", Direction::h2h},
         {"HostToDevice", Direction::h2d},
         {"DeviceToHost", Direction::d2h},
         {"DeviceToDevice", Direction::d2d},
         {"HostToHost", Direction::h2h}}};
    const auto* known =
        std::ranges::find_if(directions, [&](const auto& entry) { return contains(name, entry.first); });
    trace::Copy copy{.direction = known != directions.end() ? known->second : Direction::unknown};
    const bool stays_on_devices = copy.direction == Direction::d2d || copy.direction == Direction::p2p;
    const auto open = name.find('(');
    const auto arrow = name.find(" -> ");
    if (open != std::string_view::npos && arrow != std::string_view::npos) {
        copy.host_kind =
            std::min(kind_of_memory(name.substr(open + 1)), kind_of_memory(name.substr(arrow + 4)));
    }
    if (stays_on_devices && copy.host_kind == HostKind::unknown) copy.host_kind = HostKind::none;
    if (!stays_on_devices && copy.host_kind == HostKind::none) copy.host_kind = HostKind::unknown;
    return copy;
}

/// Ids are numbers, numbers in quotes, or "stream 7".
std::uint64_t number_in(std::string_view text) {
    const auto digits = text.find_first_of("0123456789");
    return digits != std::string_view::npos ? whole_number(text.substr(digits)).value_or(0) : 0;
}

class KinetoReader {
public:
    KinetoReader(ByteSource& source, Assembler& assembler)
        : source_(&source), json_(source), assembler_(&assembler), stacks_(assembler) {}

    void read() {
        bool is_bare = false;
        const bool is_whole = json_.attempt([&] { is_bare = json_.peek() == '['; }) &&
                              (is_bare ? read_events() : read_document());
        if (!is_kineto_ && !is_whole && !has_other_events_)
            throw InputError("it is cut off before its first event");
        if (!is_kineto_) {
            throw InputError(
                has_event_list_ ? "it is a Chrome trace that PyTorch's profiler did not write (a browser's, "
                                  "TensorFlow's, JAX's or pinscope's own export, say), and those are not read"
                                : "it is JSON with no traceEvents, and so not a PyTorch profiler trace");
        }
        if (is_whole && json_.attempt([&] { json_.peek(); })) json_.fail("more follows the end of the trace");
        if (!is_whole || source_->was_cut()) assembler_->recording.is_complete = false;

        auto& process = assembler_->trace.processes[assembler_->process(0)];
        process.pid = pid_;
        process.rank = rank_;
        stacks_.assign(assembler_->settle_calls());
        assembler_->end_file(time_base_);
        assembler_->recording.sites_are_functions =
            assembler_->recording.sites_are_functions || stacks_.has_functions();
    }

private:
    bool read_document() {
        if (!json_.attempt([&] { json_.expect('{'); })) return false;
        for (bool has_ended = false; !has_ended;) {
            bool is_at_events = false;
            const auto read_member = [&] {
                json_.take(',');
                has_ended = json_.take('}');
                if (has_ended) return;
                const auto key = json_.key();
                is_at_events = key == "traceEvents";
                if (!is_at_events) read_property(key);
            };
            if (!json_.attempt(read_member) || (is_at_events && !read_events())) return false;
        }
        return true;
    }

    void read_property(std::string_view key) {
        is_kineto_ = is_kineto_ || key == "deviceProperties" || key == "distributedInfo" ||
                     key == "baseTimeNanoseconds";
        if (key == "distributedInfo" && json_.peek() == '{') {
            json_.object([&](std::string_view name) {
                if (const auto value = whole_number(json_.scalar()); value && name == "rank")
                    rank_ = static_cast<std::uint32_t>(*value);
            });
        } else if (key == "deviceProperties" && json_.take('[')) {
            for (; !json_.take(']'); json_.take(',')) {
                json_.object([&](std::string_view name) {
                    if (const auto value = json_.scalar(); name == "name") assembler_->recording.gpu = value;
                });
            }
        } else if (const auto value = json_.scalar(); key == "baseTimeNanoseconds") {
            time_base_ = Nanos(std::min(whole_number(value).value_or(0), std::uint64_t{1} << 61U));
        }
    }

    bool read_events() {
        has_event_list_ = true;
        if (!json_.attempt([&] { json_.expect('['); })) return false;
        for (bool has_ended = false; !has_ended;) {
            const auto read_one = [&] {
                json_.take(',');
                has_ended = json_.take(']');
                if (!has_ended) take(read_event());
            };
            if (!json_.attempt(read_one)) return false;
        }
        return true;
    }

    KinetoEvent read_event() {
        KinetoEvent event;
        json_.object([&](std::string_view key) {
            if (key == "args" && json_.peek() == '{')
                return json_.object([&](std::string_view name) { read_argument(name, event); });
            const auto value = json_.scalar();
            if (key == "ph") event.phase = value;
            if (key == "cat") event.category = value;
            if (key == "name") event.name = value;
            if (key == "pid") event.pid = value;
            if (key == "tid") event.tid = value;
            if (key == "ts") event.start = value;
            if (key == "dur") event.duration = value;
        });
        return event;
    }

    void read_argument(std::string_view name, KinetoEvent& event) {
        const auto value = json_.scalar();
        if (name == "correlation") event.correlation = value;
        if (name == "bytes" || (name == "size" && event.bytes.empty())) event.bytes = value;
        if (name == "device") event.device = value;
        if (name == "stream") event.stream = value;
        if (name == "Call stack") event.python_stack = value;
    }

    trace::Id<trace::Thread> thread_of(const KinetoEvent& event) {
        if (event.tid != last_tid_ || !last_thread_)
            last_thread_ = assembler_->thread(0, number_in(last_tid_ = event.tid));
        return last_thread_;
    }

    void take(const KinetoEvent& event) {
        if (event.phase != "X") return;
        const auto is = [&](std::string_view now, std::string_view before = "-") {
            return event.category == now || event.category == before;
        };
        const auto start = from_microseconds(event.start);
        const auto duration = from_microseconds(event.duration);
        const trace::Span span =
            start && duration ? trace::Span{*start, *start + *duration} : trace::Span{Nanos(-1), Nanos(-1)};
        if (is("python_function")) {
            stacks_.add_function(thread_of(event), span, event.name);
        } else if (is("cpu_op", "Operator")) {
            stacks_.add_operator(thread_of(event), span, event.name, event.python_stack);
        } else if (is("user_annotation")) {
            assembler_->add(
                trace::Range{.span = span, .name = assembler_->text(event.name), .thread = thread_of(event)});
        } else if (is("cuda_runtime", "Runtime") || is("cuda_driver")) {
            take_call(event, span);
        } else if (!take_device_work(event, span)) {
            has_other_events_ = true;
            return;
        }
        is_kineto_ = true;
    }

    void take_call(const KinetoEvent& event, trace::Span span) {
        const auto name = assembler_->text(event.name);
        kinds_.resize(std::max<std::size_t>(kinds_.size(), name.index + 1));
        if (!kinds_[name.index]) kinds_[name.index] = call_kind_of(event.name);
        if (kinds_[name.index] == trace::CallKind::other) return;
        if (pid_ == 0) pid_ = static_cast<std::uint32_t>(number_in(event.pid));
        const auto bytes = whole_number(event.bytes);
        assembler_->add(
            trace::Call{.span = span, .name = name, .thread = thread_of(event), .kind = *kinds_[name.index]},
            {.correlation = whole_number(event.correlation).value_or(0)},
            bytes ? std::optional(Bytes{*bytes}) : std::nullopt);
    }

    bool take_device_work(const KinetoEvent& event, trace::Span span) {
        const auto category = event.category;
        // Other tools, and our own export, use these words too, without a correlation.
        if (event.correlation.empty() && !category.starts_with("gpu_mem") && !is_kineto_) return false;
        const Assembler::Origin origin{.correlation = whole_number(event.correlation).value_or(0)};
        const Assembler::Lane lane{number_in(event.device.empty() ? event.pid : event.device),
                                   number_in(event.stream.empty() ? event.tid : event.stream)};
        const auto bytes = whole_number(event.bytes);
        const bool is_kernel = category == "kernel" || category == "Kernel";
        if (category == "gpu_memcpy" || category == "Memcpy" ||
            (is_kernel && event.name.starts_with("Copy") &&
             copy_named(event.name).direction != Direction::unknown)) {
            trace::Copy copy = copy_named(event.name);
            copy.span = span;
            copy.bytes = {bytes.value_or(0)};
            copy.is_sized = bytes.has_value();
            assembler_->add(copy, origin, lane);
        } else if (is_kernel) {
            assembler_->add(trace::Launch{.span = span, .name = assembler_->text(event.name)}, origin, lane);
        } else if (category == "gpu_memset" || category == "Memset") {
            assembler_->add(trace::Memset{.span = span, .bytes = {bytes.value_or(0)}}, origin, lane);
        } else {
            return false;
        }
        return true;
    }

    ByteSource* source_;
    JsonCursor json_;
    Assembler* assembler_;
    KinetoStacks stacks_;
    std::vector<std::optional<trace::CallKind>> kinds_;
    std::string last_tid_;
    trace::Id<trace::Thread> last_thread_;
    std::uint32_t pid_ = 0;
    std::optional<std::uint32_t> rank_;
    Nanos time_base_{};
    bool is_kineto_ = false;
    bool has_event_list_ = false;
    bool has_other_events_ = false;
};

}  // namespace

void read_kineto(ByteSource& source, Assembler& assembler) {
    KinetoReader(source, assembler).read();
}

}  // namespace pinscope::import
