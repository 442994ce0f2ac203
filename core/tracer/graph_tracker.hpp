#pragma once

#include <cupti_callbacks.h>

#include <map>
#include <set>

#include "core/tracer/cupti.hpp"
#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

/// What a driver call does to a graph's nodes, beyond what CUPTI reports by itself.
enum class GraphChange : std::uint8_t {
    none,
    instantiate,
    destroy_executable,
    set_in_graph,
    set_in_executable,
    add_node
};

/// For a driver function's name without its suffixes.
GraphChange graph_change_of(std::string_view function);

/// Toolkits before 12.4 do not name CUPTI_CBID_RESOURCE_GRAPH_NODE_UPDATED.
inline constexpr CUpti_CallbackId graph_node_updated = 22;

/// Logs which call gave each node its arguments. An executable graph has nodes of its own, cloned from the
/// graph's, and records name those. Any thread may use it.
class GraphTracker {
public:
    /// From a graph's nodes to their clones, for the call in progress.
    using Clones = std::unordered_map<std::uint64_t, std::uint64_t>;

    GraphTracker(const Cupti& cupti, EventLog& log) : cupti_(&cupti), log_(&log) {}

    /// False if the node has no number.
    bool on_node(CUpti_CallbackId id, const CUpti_GraphData& graph, events::Correlation call, Clones& clones);
    /// After a call that worked. True if it changed a node.
    bool follow(GraphChange change, const CUpti_CallbackData& call, Clones& clones);
    /// Whether the graph is the body of a conditional node. CUPTI has no record of the copies in one.
    [[nodiscard]] bool is_conditional_body(CUgraph graph);

private:
    void note_conditional_bodies(const CUpti_CallbackData& call);
    /// 0 if unknown.
    [[nodiscard]] std::uint64_t number_of(CUgraphNode node) const;

    const Cupti* cupti_;
    EventLog* log_;
    std::mutex mutex_;
    std::map<CUgraphExec, Clones> executables_;
    std::set<CUgraph> conditional_bodies_;
};

}  // namespace pinscope::capture
