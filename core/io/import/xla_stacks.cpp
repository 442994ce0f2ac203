#include "core/io/import/xla_stacks.hpp"

#include "core/base/text.hpp"
#include "core/io/import/json_cursor.hpp"
#include "core/io/import/open_scopes.hpp"

namespace pinscope::import {
namespace {

using trace::Id;
using trace::Owner;

/// None for a built-in function, which has no line.
std::optional<trace::Frame> xla_python_frame(std::string_view name) {
    const auto colon = name.rfind(':');
    const auto blank = name.find(' ', colon);
    if (!name.starts_with('$') || blank == std::string_view::npos) return std::nullopt;
    const auto line = whole_number(name.substr(colon + 1, blank - colon - 1));
    if (!line) return std::nullopt;
    return trace::Frame{.function = std::string(name.substr(blank + 1)),
                        .file = std::string(name.substr(1, colon - 1)),
                        .line = static_cast<std::uint32_t>(*line)};
}

/// Files whose functions run the user's own: Python's, and the frameworks' decorators.
bool only_calls_the_user(std::string_view file) {
    static const auto files = split(
        "threading.py thread.py contextlib.py functools.py runpy.py profiler.py traceback_util.py "
        "traceback_utils.py tree.py tree_util.py",
        ' ');
    return (file.starts_with('<') && !file.starts_with("<ipython") && file != "<stdin>") ||
           std::ranges::count(files, file) > 0;
}

/// The profiler cuts every file's folders off. So a framework is known by the files through which a program
/// enters it, and all that runs inside one of those is the framework's.
bool is_a_way_in(std::string_view file, bool is_jax) {
    static const auto jax = split(
        "api.py array.py array_constructors.py array_creation.py array_methods.py core.py dispatch.py "
        "einsum.py indexing.py lax.py lax_numpy.py linalg.py multihost_utils.py pjit.py pmap.py pxla.py "
        "random.py reductions.py stages.py tensor_contractions.py ufunc_api.py ufuncs.py fromnumeric.py",
        ' ');
    static const auto tensorflow = split(
        "constant_op.py def_function.py dispatch.py distribute_lib.py execute.py iterator_ops.py ops.py "
        "polymorphic_function.py resource_variable_ops.py",
        ' ');
    return std::ranges::count(is_jax ? jax : tensorflow, file) > 0;
}

}  // namespace

void XlaStacks::add_function(Id<trace::Thread> thread, trace::Span span, std::string_view name) {
    if (contains(name, ":")) add_span(thread, span, assembler_->text(name));
}

void XlaStacks::add_span(Id<trace::Thread> thread, trace::Span span, trace::TextId name) {
    by_thread_[thread].push_back({span, name});
}

Id<trace::Stack> XlaStacks::stack_of(const std::vector<const Scope*>& open, bool is_jax) {
    std::vector<trace::TextId> key;
    key.reserve(open.size());
    for (const Scope* scope : open) key.push_back(scope->name);
    const auto [known, is_new] = known_.try_emplace(std::move(key));
    if (!is_new) return known->second;

    std::vector<Id<trace::Frame>> frames;
    bool is_inside = false;
    bool has_named_span = false;
    for (const Scope* scope : open) {
        const std::string_view name = assembler_->trace.text(scope->name);
        if (auto function = xla_python_frame(name)) {
            is_inside = is_inside || is_a_way_in(function->file, is_jax);
            function->owner =
                is_inside || only_calls_the_user(function->file) ? Owner::framework : Owner::user;
            has_lines_ = has_lines_ || function->owner == Owner::user;
            frames.push_back(assembler_->frame(std::move(*function)));
            continue;
        }
        // With no function to name, the outermost span that is not the runtime's C++ is the best place there
        // is.
        const bool is_place = !contains(name, "::") && !std::exchange(has_named_span, true);
        frames.push_back(assembler_->frame(
            {.function = std::string(name), .owner = is_place ? Owner::user : Owner::framework}));
    }
    // No path is left to tell the framework by.
    if (is_jax)
        frames.push_back(
            assembler_->frame({.function = "PJRT", .module = "jaxlib", .owner = Owner::framework}));
    std::ranges::reverse(frames);
    return known->second = assembler_->stack(frames);
}

void XlaStacks::assign(Id<trace::Thread> thread, std::vector<trace::Call*> calls, bool is_jax) {
    visit_with_open_scopes(std::move(by_thread_[thread]), std::move(calls),
                           [&](trace::Call& call, const auto& open) { call.stack = stack_of(open, is_jax); });
}

void XlaStacks::assign_on_worker(Id<trace::Thread> thread, std::vector<trace::Call*> calls,
                                 const std::function<void(trace::Call&, Nanos)>& visit) {
    const auto bare = stack_of({}, true);
    visit_with_open_scopes(std::move(by_thread_[thread]), std::move(calls),
                           [&](trace::Call& call, const auto& open) {
                               call.stack = bare;
                               visit(call, open.empty() ? call.span.start : open.front()->span.start);
                           });
}

Id<trace::Stack> XlaStacks::as_inferred(Id<trace::Stack> stack) {
    auto& stacks = assembler_->trace.code.stacks;
    auto& row = inferred_[stack];
    if (!row) stacks[row = stacks.add(stacks[stack])].is_inferred = true;
    return row;
}

}  // namespace pinscope::import
