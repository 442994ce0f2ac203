// PyTorch profiler traces: Chrome trace events, told apart by their category.
#include "core/base/text.hpp"
#include "core/io/import/chrome_trace.hpp"
#include "core/io/import/importers.hpp"
#include "core/io/import/kineto_copies.hpp"
#include "core/io/import/kineto_limit.hpp"
#include "core/io/import/kineto_stacks.hpp"

namespace pinscope::import {
namespace {

using trace::Direction;

struct KinetoEvent : ChromeEvent {
    std::string_view correlation, bytes, device, stream, python_stack, copy_kind;
};

/// Ids are numbers, numbers in quotes, or "stream 7".
std::uint64_t number_in(std::string_view text) {
    const auto digits = text.find_first_of("0123456789");
    return digits != std::string_view::npos ? whole_number(text.substr(digits)).value_or(0) : 0;
}

class KinetoReader {
public:
    KinetoReader(ByteSource& source, Assembler& assembler)
        : source_(&source), json_(source), assembler_(&assembler), stacks_(assembler) {}

    format::RunDigest read() {
        const auto [has_event_list, is_whole] = read_chrome_trace(
            json_, [&](std::string_view key) { read_property(key); },
            [&] {
                KinetoEvent event;
                event.read(json_, [&](std::string_view name) { read_argument(name, event); });
                take(event);
            });
        if (!is_kineto_ && !is_whole && !has_other_events_)
            throw InputError("it is cut off before its first event");
        if (!is_kineto_) {
            throw InputError(
                has_event_list
                    ? "it is a Chrome trace that neither PyTorch's profiler nor XLA's wrote (a browser's or "
                      "pinscope's own export, say), and those are not read"
                    : "it is JSON with no traceEvents, and so not a profiler's trace");
        }
        if (is_whole) json_.expect_end();
        if (const auto note = limit_.note(); note && is_whole) assembler_->trace.add_note(*note);

        auto& process = assembler_->trace.processes[assembler_->process(0)];
        process.pid = pid_;
        process.rank = rank_;
        stacks_.assign(assembler_->settle_calls());
        assembler_->recording.sites_are_functions =
            assembler_->recording.sites_are_functions || stacks_.has_functions();
        auto digest = assembler_->end_file(
            [&](std::uint64_t /*process*/, std::uint64_t device) { return gpus_[device]; }, time_base_);
        if (!is_whole || source_->was_cut()) assembler_->mark_cut(digest);
        return digest;
    }

private:
    void read_property(std::string_view key) {
        is_kineto_ = is_kineto_ || key == "deviceProperties" || key == "distributedInfo" ||
                     key == "baseTimeNanoseconds";
        if (key == "distributedInfo" && json_.peek() == '{') {
            json_.object([&](std::string_view name) {
                if (const auto value = whole_number(json_.scalar()); value && name == "rank")
                    rank_ = static_cast<std::uint32_t>(*value);
            });
        } else if (key == "deviceProperties" && json_.take('[')) {
            for (std::uint64_t place = 0; !json_.take(']'); json_.take(',')) read_gpu(place++);
        } else if ((key == "WARNING" || key == "ERROR" || key == "INFO") && json_.take('[')) {
            for (; !json_.take(']'); json_.take(',')) limit_.add_log_line(json_.scalar());
        } else if (const auto value = json_.scalar(); key == "baseTimeNanoseconds") {
            time_base_ = Nanos(std::min(whole_number(value).value_or(0), std::uint64_t{1} << 61U));
        }
    }

    void read_gpu(std::uint64_t number) {
        std::string_view name;
        json_.object([&](std::string_view key) {
            const auto value = json_.scalar();
            if (key == "name") name = value;
            if (key == "id") number = whole_number(value).value_or(number);
        });
        gpus_[number] = name;
    }

    void read_argument(std::string_view name, KinetoEvent& event) {
        const auto value = json_.scalar();
        if (name == "correlation") event.correlation = value;
        if (name == "bytes" || (name == "size" && event.bytes.empty())) event.bytes = value;
        if (name == "device") event.device = value;
        if (name == "stream") event.stream = value;
        if (name == "kind") event.copy_kind = value;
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
        const trace::Span span = event.span();
        if (is("python_function")) {
            stacks_.add_function(thread_of(event), span, event.name);
        } else if (is("cpu_op", "Operator")) {
            // Before 2022, annotations were operators.
            const bool is_step = event.name.starts_with("ProfilerStep#");
            if (is_step || event.name.starts_with("enumerate(DataLoader)")) take_range(event, span);
            limit_.add_host_range(span, event.name);
            // A step is no place in the program: as one, it would give each step a line of its own.
            if (!is_step) stacks_.add_operator(thread_of(event), span, event.name, event.python_stack);
        } else if (is("user_annotation")) {
            limit_.add_host_range(span, event.name);
            take_range(event, span);
        } else if (is("cuda_runtime", "Runtime") || is("cuda_driver") || is("xpu_runtime") ||
                   is("xpu_driver")) {
            limit_.add_cuda_record(span);
            take_call(event, span);
        } else if (take_device_work(event, span)) {
            limit_.add_cuda_record(span);
        } else {
            has_other_events_ = true;
            return;
        }
        is_kineto_ = true;
    }

    void take_range(const KinetoEvent& event, trace::Span span) {
        assembler_->add(
            trace::Range{.span = span, .name = assembler_->text(event.name), .thread = thread_of(event)});
    }

    void take_call(const KinetoEvent& event, trace::Span span) {
        const auto name = assembler_->text(event.name);
        kinds_.resize(std::max<std::size_t>(kinds_.size(), name.index + 1));
        if (!kinds_[name.index]) kinds_[name.index] = call_kind_of(event.name);
        if (kinds_[name.index] == trace::CallKind::other) return;
        if (pid_ == 0) pid_ = static_cast<std::uint32_t>(number_in(event.pid));
        const Assembler::Origin origin{.correlation = whole_number(event.correlation).value_or(0)};
        assembler_->add(
            trace::Call{.span = span, .name = name, .thread = thread_of(event), .kind = *kinds_[name.index]},
            origin);

        Assembler::Asked asked;
        if (const auto bytes = whole_number(event.bytes)) asked.bytes = Bytes{*bytes};
        if (event.name.starts_with("hipMemcpy")) {
            asked.direction = direction_of_hip_kind(event.copy_kind);
            // These name their direction, and have no kind.
            if (event.name.starts_with("hipMemcpyHtoD") || event.name.starts_with("hipMemcpyDtoH"))
                asked.direction = copy_named(event.name).direction;
        }
        if (asked.bytes || asked.direction != Direction::unknown) assembler_->add(asked, origin);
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
    KinetoLimit limit_;
    std::map<std::uint64_t, std::string> gpus_;
    std::vector<std::optional<trace::CallKind>> kinds_;
    std::string last_tid_;
    trace::Id<trace::Thread> last_thread_;
    std::uint32_t pid_ = 0;
    std::optional<std::uint32_t> rank_;
    Nanos time_base_{};
    bool is_kineto_ = false;
    bool has_other_events_ = false;
};

}  // namespace

// Its own marks may come late, so it takes any JSON, and refuses others' once it has read them.
bool may_be_kineto(Input& input) {
    return may_be_json(input.start());
}

format::RunDigest read_kineto(Input& input, Assembler& assembler) {
    return KinetoReader(input.source(), assembler).read();
}

}  // namespace pinscope::import
