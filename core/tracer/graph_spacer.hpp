#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "core/tracer/cupti.hpp"

namespace pinscope::capture {

/// Works round a fault of CUPTI before 13.2. A thread's copy within the GPU stays open there until the
/// thread's next kernel, copy or fill, and the copy nodes of a graph that it uploads meanwhile are taken for
/// part of it. The copy then seems to end when the graph runs; or, if its record has been flushed, the graph
/// fails and takes the context with it. So a fill of one byte goes between them, on a stream of its own.
class GraphSpacer {
public:
    explicit GraphSpacer(const Cupti& cupti);

    void note_copy_node() { is_needed_ = has_the_fault_; }
    [[nodiscard]] bool is_needed() const { return is_needed_; }

    /// In a callback of the thread that made the copy, with its current context.
    void fill(CUcontext context);
    void forget(CUcontext context);
    [[nodiscard]] bool is_own(const CUpti_Activity& record) const;

private:
    /// Both go with their context.
    struct Target {
        CUstream stream = nullptr;
        CUdeviceptr byte = 0;
    };

    static void complete(Target& target);

    const Cupti* cupti_;
    bool has_the_fault_;
    std::atomic<bool> is_needed_ = false;
    mutable std::mutex mutex_;
    std::map<CUcontext, Target> targets_;
    std::set<std::uint32_t> streams_;
};

}  // namespace pinscope::capture
