#pragma once

#include <set>

#include "core/io/import/xla_event.hpp"
#include "core/io/import/xla_stacks.hpp"

namespace pinscope::import {

/// The host's side of an XLA profile: calls, spans and Python's functions. JAX's threads hand their copies to
/// workers, and wait with no CUDA call, so the spans are what ties it all together.
class XlaHost {
public:
    explicit XlaHost(Assembler& assembler) : assembler_(&assembler), stacks_(assembler) {}

    void add(std::uint32_t thread_number, const XlaEvent& event);
    /// Gives the calls to the assembler, with their stacks.
    void finish();

private:
    /// What a span's name says of it. The first three ask for a copy.
    enum class Role : std::uint8_t { upload, download, move, entry, wait, callback, other };

    struct Request {
        trace::Call asked;  ///< Has the span, the thread and the stack.
        Role role;
        std::optional<trace::Span> served{};  ///< From when a worker took it up, until its call had returned.
    };
    struct HostCall {
        trace::Call call;
        std::uint64_t correlation = 0;
    };
    /// A copy call on a worker.
    struct Errand {
        trace::Call* call;
        Role role;
        Nanos begun;
    };

    static Role role_named(std::string_view name);
    Role role_of(trace::TextId name);
    void add_span(trace::Id<trace::Thread> thread, const XlaEvent& event);
    std::vector<Errand> assign_stacks();
    void trace_to_requests(std::vector<Errand> errands);
    void split_waits_at_downloads();

    Assembler* assembler_;
    XlaStacks stacks_;
    std::deque<HostCall> calls_;
    std::vector<Request> requests_;
    std::vector<std::optional<Role>> roles_;  ///< By text.
    std::set<trace::Id<trace::Thread>> calling_jax_;
};

}  // namespace pinscope::import
