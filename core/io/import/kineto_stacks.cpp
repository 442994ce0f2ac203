#include "core/io/import/kineto_stacks.hpp"

#include <ranges>
#include <utility>

#include "core/base/text.hpp"
#include "core/io/import/json_cursor.hpp"
#include "core/io/import/open_scopes.hpp"
#include "core/model/ownership.hpp"

namespace pinscope::import {
namespace {

using trace::Id;
using trace::Owner;

/// PyTorch cuts the folders of sys.path off, so a package's name is all that is left to go by.
Owner owner_of_shortened(std::string_view file) {
    constexpr std::array<std::string_view, 19> standard{
        "threading.py", "runpy.py",  "contextlib.py", "functools.py",    "queue.py",
        "copy.py",      "typing.py", "abc.py",        "multiprocessing", "concurrent",
        "asyncio",      "importlib", "collections",   "unittest",        "logging",
        "_pytest",      "pluggy",    "IPython",       "ipykernel"};
    const auto top = file.substr(0, file.find('/'));
    if (std::ranges::count(standard, top) > 0) return Owner::system;
    return trace::is_framework_package(top) ? Owner::framework : trace::owner_of_python_file(file);
}

}  // namespace

void KinetoStacks::add_function(Id<trace::Thread> thread, trace::Span span, std::string_view name) {
    // Built-in functions and modules have no line, and their names hold addresses that never repeat.
    if (name.starts_with("<built-in") || name.starts_with("nn.Module")) return;
    has_functions_ = true;
    by_thread_.resize(std::max<std::size_t>(by_thread_.size(), thread.index + 1));
    by_thread_[thread.index].push_back({.span = span, .name = assembler_->text(name)});
}

void KinetoStacks::add_operator(Id<trace::Thread> thread, trace::Span span, std::string_view name,
                                std::string_view python_stack) {
    by_thread_.resize(std::max<std::size_t>(by_thread_.size(), thread.index + 1));
    by_thread_[thread.index].push_back(
        {.span = span, .name = assembler_->text(name), .python_stack = assembler_->text(python_stack)});
}

/// From "file(line): function".
Id<trace::Frame> KinetoStacks::python_frame(std::string_view name) {
    const auto close = name.rfind("): ");
    const auto open = name.rfind('(', close);
    const auto line = close != std::string_view::npos && open != std::string_view::npos
                          ? whole_number(name.substr(open + 1, close - open - 1))
                          : std::nullopt;
    if (!line) return assembler_->frame({.function = std::string(name)});
    const auto file = name.substr(0, open);
    return assembler_->frame({.function = std::string(name.substr(close + 3)),
                              .file = std::string(file),
                              .line = static_cast<std::uint32_t>(*line),
                              .owner = owner_of_shortened(file)});
}

Id<trace::Stack> KinetoStacks::stack_of(const std::vector<const Scope*>& open) {
    std::vector<trace::TextId> key;
    key.reserve(2 * open.size());
    for (const Scope* scope : open) key.insert(key.end(), {scope->name, scope->python_stack});
    const auto [known, is_new] = known_.try_emplace(std::move(key));
    if (!is_new) return known->second;

    const auto& trace = assembler_->trace;
    const auto outermost =
        std::ranges::find_if(open, [](const Scope* scope) { return bool(scope->python_stack); });
    std::vector<Id<trace::Frame>> frames;
    std::string_view carried;
    for (const Scope* scope : std::views::reverse(open)) {
        if (!scope->python_stack) {
            frames.push_back(python_frame(trace.text(scope->name)));
            continue;
        }
        // With no line to name, the operator that the program called is the best place there is.
        frames.push_back(assembler_->frame({.function = std::string(trace.text(scope->name)),
                                            .owner = scope == *outermost ? Owner::user : Owner::framework}));
        if (carried.empty()) carried = trace.text(scope->python_stack);
    }
    for (const auto entry : split(carried, ';')) {
        if (!trim(entry).empty() && frames.size() < deepest_stack)
            frames.push_back(python_frame(trim(entry)));
    }
    return known->second = assembler_->stack(frames);
}

void KinetoStacks::assign(std::span<trace::Call> calls) {
    std::vector<std::vector<trace::Call*>> wanting(by_thread_.size());
    for (trace::Call& call : calls) {
        const bool has_a_use = call.kind == trace::CallKind::copy ||
                               call.kind == trace::CallKind::async_copy || call.kind == trace::CallKind::pin;
        if (has_a_use && call.thread.index < wanting.size()) wanting[call.thread.index].push_back(&call);
    }
    for (std::size_t thread = 0; thread < wanting.size(); ++thread) {
        visit_with_open_scopes(
            std::exchange(by_thread_[thread], {}), std::move(wanting[thread]),
            [&](trace::Call& call, const std::vector<const Scope*>& open) { call.stack = stack_of(open); });
    }
}

}  // namespace pinscope::import
