#include "core/tracer/graph_tracker.hpp"

#include "core/tracer/node_parameters.hpp"

namespace pinscope::capture {

GraphChange graph_change_of(std::string_view function) {
    if (function.starts_with("cuGraphInstantiate")) return GraphChange::instantiate;
    if (function == "cuGraphExecDestroy") return GraphChange::destroy_executable;
    if (function == "cuGraphAddNode") return GraphChange::add_node;
    for (const std::string kind : {"Memcpy", "Kernel", ""}) {
        if (function == "cuGraph" + kind + "NodeSetParams") return GraphChange::set_in_graph;
        if (function == "cuGraphExec" + kind + "NodeSetParams") return GraphChange::set_in_executable;
    }
    return GraphChange::none;
}

std::uint64_t GraphTracker::number_of(CUgraphNode node) const {
    std::uint64_t number = 0;
    return node != nullptr && cupti_->cuptiGetGraphNodeId(node, &number) == CUPTI_SUCCESS ? number : 0;
}

bool GraphTracker::on_node(CUpti_CallbackId id, const CUpti_GraphData& graph, events::Correlation call,
                           Clones& clones) {
    events::GraphNode event{.correlation = call, .node = number_of(graph.node)};
    if (id != CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) event.original = number_of(graph.originalNode);
    // In an update, CUPTI's original is the executable's node, which takes the other's arguments.
    if (id == graph_node_updated) std::swap(event.node, event.original);
    if (event.node == 0) return false;
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) clones[event.original] = event.node;
    log_->add(event);
    return true;
}

void GraphTracker::note_conditional_bodies([[maybe_unused]] const CUpti_CallbackData& call) {
#if CUDA_VERSION >= 12030
    constexpr auto type = CU_GRAPH_NODE_TYPE_CONDITIONAL;
    const auto* node = std::string_view(call.functionName).ends_with("_v2")
                           ? node_of_type<5>(type, call.functionParams)
                           : node_of_type<4>(type, call.functionParams);
    if (node == nullptr) return;
    const std::scoped_lock lock(mutex_);
    conditional_bodies_.insert(node->conditional.phGraph_out,
                               node->conditional.phGraph_out + node->conditional.size);
#endif
}

bool GraphTracker::is_conditional_body(CUgraph graph) {
    const std::scoped_lock lock(mutex_);
    return conditional_bodies_.contains(graph);
}

bool GraphTracker::follow(GraphChange change, const CUpti_CallbackData& call, Clones& clones) {
    const void* asked = call.functionParams;
    std::uint64_t node = 0;
    if (change == GraphChange::set_in_graph) {
        node = number_of(as<CUgraphNode>(asked));
    } else if (change == GraphChange::set_in_executable) {
        // All three calls begin alike.
        const auto& setting = as<cuGraphExecMemcpyNodeSetParams_params>(asked);
        const std::uint64_t original = number_of(setting.hNode);
        const std::scoped_lock lock(mutex_);
        node = executables_[setting.hGraphExec][original];
    } else if (change == GraphChange::instantiate) {
        const std::scoped_lock lock(mutex_);
        executables_[*as<CUgraphExec*>(asked)] = std::exchange(clones, {});
    } else if (change == GraphChange::add_node) {
        note_conditional_bodies(call);
    } else if (change == GraphChange::destroy_executable) {
        const std::scoped_lock lock(mutex_);
        executables_.erase(as<CUgraphExec>(asked));
    }
    if (node != 0)
        log_->add(events::GraphNode{.correlation = events::Correlation{call.correlationId}, .node = node});
    return node != 0;
}

}  // namespace pinscope::capture
