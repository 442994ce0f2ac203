#include "core/io/import/xla_host.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pinscope::import {
namespace {

using trace::CallKind;
using trace::Id;

/// CUPTI tells of its own work on threads that it numbers in another way.
bool is_cuptis_overhead(std::string_view name) {
    constexpr std::array<std::string_view, 6> names{
        "<UNKNOWN>", "BUFFER_FLUSH", "COMPILER", "INSTRUMENTATION", "RESOURCE", "ACTIVITY_BUFFER_REQUEST"};
    return std::ranges::count(names, name) > 0;
}

}  // namespace

XlaHost::Role XlaHost::role_named(std::string_view name) {
    if (contains(name, "BufferFromHostBuffer")) return Role::upload;
    if (name.ends_with("::ToLiteral")) return Role::download;
    if (contains(name, "CopyToMemorySpace")) return Role::move;
    if (name == "np.asarray(jax.Array)") return Role::wait;
    if (name == "cuLaunchHostFunc") return Role::callback;
    const bool enters_jax = name.starts_with("PjitFunction(") || name.starts_with("JaxCompiledFunction(") ||
                            name == "shard_args" || name.starts_with("DevicePut");
    return enters_jax ? Role::entry : Role::other;
}

XlaHost::Role XlaHost::role_of(trace::TextId name) {
    roles_.resize(std::max<std::size_t>(roles_.size(), name.index + 1));
    auto& role = roles_[name.index];
    if (!role) role = role_named(assembler_->trace.text(name));
    return *role;
}

void XlaHost::add(std::uint32_t thread_number, const XlaEvent& event) {
    // Instants, such as an allocator's notes, hold nothing.
    if (event.correlation == 0 && (event.span.duration() <= Nanos::zero() || is_cuptis_overhead(event.name)))
        return;
    const auto thread = assembler_->thread(0, thread_number);
    if (event.correlation != 0) {
        // A graph's calls have its number after their names.
        const auto name = assembler_->text(event.name.substr(0, event.name.find(" (CudaGraph:")));
        calls_.push_back({{.span = event.span, .name = name, .thread = thread, .kind = event.call_kind()},
                          event.correlation});
    } else if (event.name.starts_with('$')) {
        stacks_.add_function(thread, event.span, event.name);
    } else {
        add_span(thread, event);
    }
}

void XlaHost::add_span(Id<trace::Thread> thread, const XlaEvent& event) {
    const auto name = assembler_->text(event.name);
    const Role role = role_of(name);
    trace::Call call{.span = event.span, .name = name, .thread = thread};
    if (role == Role::callback) {
        call.kind = CallKind::host_callback;
        return calls_.push_back({call});
    }
    assembler_->add(trace::Range{.span = event.span, .name = name, .thread = thread});
    if (event.step) {
        // The analysis knows a profiler's steps by this name.
        const auto step = assembler_->text(fmt::format("ProfilerStep#{}", *event.step));
        return assembler_->add(trace::Range{.span = event.span, .name = step, .thread = thread});
    }
    stacks_.add_span(thread, event.span, name);
    if (role <= Role::move) requests_.push_back({call, role});
    if (role == Role::entry || role == Role::wait) calling_jax_.insert(thread);
    if (role == Role::wait) {
        call.kind = CallKind::wait;
        calls_.push_back({call});
    }
}

std::vector<XlaHost::Errand> XlaHost::assign_stacks() {
    std::erase_if(requests_, [&](const Request& it) { return !calling_jax_.contains(it.asked.thread); });
    std::map<Id<trace::Thread>, std::vector<trace::Call*>> by_thread;
    for (HostCall& each : calls_) by_thread[each.call.thread].push_back(&each.call);
    for (Request& request : requests_) by_thread[request.asked.thread].push_back(&request.asked);

    std::vector<Errand> errands;
    const bool is_jax = !calling_jax_.empty();
    for (auto& [thread, calls] : by_thread) {
        if (!is_jax || calling_jax_.contains(thread)) {
            stacks_.assign(thread, std::move(calls), is_jax);
            continue;
        }
        stacks_.assign_on_worker(thread, std::move(calls), [&](trace::Call& call, Nanos begun) {
            if (call.kind != CallKind::copy && call.kind != CallKind::async_copy) return;
            const std::string_view name = assembler_->trace.text(call.name);
            const Role not_up = name == "MemcpyD2H" ? Role::download : Role::move;
            errands.push_back({&call, name == "MemcpyH2D" ? Role::upload : not_up, begun});
        });
    }
    return errands;
}

// Each copy goes to the latest request of its kind that is still open. Going by the earliest, one request
// that needed no copy would shift all the rest.
void XlaHost::trace_to_requests(std::vector<Errand> errands) {
    trace::sort_by(errands, &Errand::begun);
    trace::sort_by(requests_, [](const Request& it) { return it.asked.span.start; });
    std::map<Role, std::vector<Request*>> open;
    auto next = requests_.begin();
    for (const Errand& errand : errands) {
        for (; next != requests_.end() && next->asked.span.start <= errand.begun; ++next)
            open[next->role].push_back(&*next);
        auto& alike = open[errand.role];
        if (alike.empty()) continue;
        errand.call->stack = stacks_.as_inferred(alike.back()->asked.stack);
        alike.back()->served = {errand.begun, errand.call->span.end + Nanos(1)};
        alike.pop_back();
    }
}

// Reading an array waits for the work that makes it, and then for the download that a worker starts.
void XlaHost::split_waits_at_downloads() {
    std::vector<HostCall> second_parts;
    for (HostCall& each : calls_) {
        trace::Call& wait = each.call;
        if (wait.kind != CallKind::wait || each.correlation != 0) continue;
        auto request = std::ranges::lower_bound(requests_, wait.span.start, {},
                                                [](const Request& it) { return it.asked.span.start; });
        for (; request != requests_.end() && request->asked.span.start < wait.span.end; ++request) {
            if (request->asked.thread != wait.thread || !request->served ||
                request->served->end >= wait.span.end)
                continue;
            second_parts.emplace_back(each).call.span.start = request->served->end;
            wait.span.end = request->served->start;
        }
    }
    calls_.insert(calls_.end(), second_parts.begin(), second_parts.end());
}

void XlaHost::finish() {
    trace_to_requests(assign_stacks());
    split_waits_at_downloads();
    for (; !calls_.empty(); calls_.pop_front())
        assembler_->add(calls_.front().call, {.correlation = calls_.front().correlation});
    assembler_->recording.sites_are_functions =
        assembler_->recording.sites_are_functions || stacks_.has_lines();
}

}  // namespace pinscope::import
