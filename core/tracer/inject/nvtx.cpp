// Receives NVTX ranges directly. CUPTI could, but NVTX would have to load it before the program has chosen
// its own.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <set>

#include "core/base/encoding.hpp"
#include "core/base/text.hpp"
#include "core/base/thread_id.hpp"
#include "core/tracer/inject/tracer.hpp"

namespace pinscope::inject {
namespace {

constexpr std::size_t most_open_ranges = 65536;

struct OpenRange {
    std::uint64_t tracer;
    const void* domain;
    std::int64_t start;
    std::uint32_t name;
    std::uint32_t thread;
    bool is_trigger;
};

/// With nothing to destroy, since ranges are still pushed from static destructors.
struct PushedRanges {
    std::array<OpenRange, 64> open;
    std::size_t depth;
};
thread_local PushedRanges pushed;

/// Shared by all threads. A lock that a forking thread left held is given up on, so a child cannot hang.
struct SharedRanges {
    std::timed_mutex mutex;
    std::map<nvtxRangeId_t, OpenRange> started;
    nvtxRangeId_t last_id = 0;

    static SharedRanges& all() {
        static auto* ranges = new SharedRanges;
        return *ranges;
    }
    std::unique_lock<std::timed_mutex> lock() {
        return {mutex, std::chrono::system_clock::now() + std::chrono::milliseconds(10)};
    }
};

std::string name_of(const char* text) {
    return text != nullptr ? text : "";
}

std::string name_of(const wchar_t* text) {
    std::string name;
    for (const wchar_t letter : std::wstring_view(text != nullptr ? text : L""))
        append_utf8(name, static_cast<std::uint32_t>(letter));
    return name;
}

std::string name_of(const nvtxEventAttributes_t* event) {
    switch (event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
        case NVTX_MESSAGE_TYPE_ASCII: return name_of(event->message.ascii);
        case NVTX_MESSAGE_TYPE_UNICODE: return name_of(event->message.unicode);
        case NVTX_MESSAGE_TYPE_REGISTERED:
            return name_of(reinterpret_cast<const char*>(event->message.registered));
        default: return "";
    }
}

OpenRange open_range(const void* domain, const auto* message) {
    Tracer& tracer = Tracer::instance();
    thread_local std::uint64_t known_under = 0;
    thread_local std::uint32_t thread = 0;
    if (std::exchange(known_under, tracer.serial()) != tracer.serial()) thread = thread_id();
    if (!tracer.looks_at_ranges()) return {.tracer = tracer.serial(), .domain = domain};
    const std::string name = name_of(message);
    const bool is_trigger = tracer.open_trigger(name);
    return {.tracer = tracer.serial(),
            .domain = domain,
            .start = tracer.now().count(),
            .name = tracer.range_name(name),
            .thread = thread,
            .is_trigger = is_trigger};
}

void close_range(const OpenRange& range) {
    Tracer& tracer = Tracer::instance();
    if (range.tracer != tracer.serial()) return;
    if (range.name != 0) {
        tracer.add_range({.span = {.start = Nanos(range.start), .end = tracer.now()},
                          .thread = range.thread,
                          .name = range.name});
    }
    if (range.is_trigger) tracer.close_trigger();
}

template <class Message>
int push_in(const void* domain, const Message* message) {
    if (pushed.depth < pushed.open.size()) pushed.open[pushed.depth] = open_range(domain, message);
    return static_cast<int>(pushed.depth++);
}

int pop_in(const void* domain) {
    if (pushed.depth > pushed.open.size()) return static_cast<int>(--pushed.depth);
    // Each domain nests by itself.
    for (std::size_t at = pushed.depth; at-- > 0;) {
        if (pushed.open[at].domain != domain) continue;
        close_range(pushed.open[at]);
        std::copy(pushed.open.begin() + at + 1, pushed.open.begin() + pushed.depth, pushed.open.begin() + at);
        return static_cast<int>(--pushed.depth);
    }
    return -1;
}

template <class Message>
nvtxRangeId_t start_in(const void* domain, const Message* message) {
    const OpenRange range = open_range(domain, message);
    auto& shared = SharedRanges::all();
    const auto lock = shared.lock();
    if (!lock) return 0;
    if (shared.started.size() == most_open_ranges) shared.started.erase(shared.started.begin());
    shared.started[++shared.last_id] = range;
    return shared.last_id;
}

void end_in(const void* /*domain*/, nvtxRangeId_t id) {
    auto& shared = SharedRanges::all();
    auto lock = shared.lock();
    if (!lock) return;
    const auto entry = shared.started.extract(id);
    lock.unlock();
    if (entry) close_range(entry.mapped());
}

/// The handle of a string or a domain is its text, which lives as long as the process.
template <class Letter>
const void* register_in(const void* /*domain*/, const Letter* text) {
    static auto* texts = new std::set<std::string>;
    const auto lock = SharedRanges::all().lock();
    return lock ? texts->insert(name_of(text)).first->c_str() : "";
}

template <class Message, auto function>
decltype(function(nullptr, nullptr)) in_default_domain(const Message* message) {
    return function(nullptr, message);
}

class Table {
public:
    Table(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
        if (callbacks.GetModuleFunctionTable(module, &slots_, &size_) == 0) size_ = 0;
    }

    void set(unsigned id, auto* function) const {
        if (id < size_ && slots_[id] != nullptr)
            *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }

private:
    NvtxFunctionTable slots_ = nullptr;
    unsigned size_ = 0;
};

void take_over(const NvtxExportTableCallbacks& callbacks) {
    using Event = nvtxEventAttributes_t;
    const Table core(callbacks, NVTX_CB_MODULE_CORE);
    core.set(NVTX_CBID_CORE_RangePushA, &in_default_domain<char, push_in<char>>);
    core.set(NVTX_CBID_CORE_RangePushW, &in_default_domain<wchar_t, push_in<wchar_t>>);
    core.set(NVTX_CBID_CORE_RangePushEx, &in_default_domain<Event, push_in<Event>>);
    core.set(NVTX_CBID_CORE_RangePop, +[] { return pop_in(nullptr); });
    core.set(NVTX_CBID_CORE_RangeStartA, &in_default_domain<char, start_in<char>>);
    core.set(NVTX_CBID_CORE_RangeStartW, &in_default_domain<wchar_t, start_in<wchar_t>>);
    core.set(NVTX_CBID_CORE_RangeStartEx, &in_default_domain<Event, start_in<Event>>);
    core.set(NVTX_CBID_CORE_RangeEnd, +[](nvtxRangeId_t id) { end_in(nullptr, id); });
    const Table domains(callbacks, NVTX_CB_MODULE_CORE2);
    domains.set(NVTX_CBID_CORE2_DomainRangePushEx, &push_in<Event>);
    domains.set(NVTX_CBID_CORE2_DomainRangePop, &pop_in);
    domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, &start_in<Event>);
    domains.set(NVTX_CBID_CORE2_DomainRangeEnd, &end_in);
    domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, &register_in<char>);
    domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, &register_in<wchar_t>);
    domains.set(NVTX_CBID_CORE2_DomainCreateA, +[](const char* name) { return register_in(nullptr, name); });
    domains.set(
        NVTX_CBID_CORE2_DomainCreateW, +[](const wchar_t* name) { return register_in(nullptr, name); });
}

}  // namespace
}  // namespace pinscope::inject

/// Each library that uses NVTX calls this in the one that NVTX_INJECTION64_PATH names.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS));
    if (callbacks != nullptr) pinscope::inject::take_over(*callbacks);
    return callbacks != nullptr ? 1 : 0;
}
