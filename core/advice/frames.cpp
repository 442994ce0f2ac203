#include "core/advice/frames.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <ranges>

#include "core/advice/library.hpp"
#include "core/base/text.hpp"

namespace pinscope::advice {
namespace {

using trace::Frame;
using trace::Owner;

bool is_a_copy_call(const Frame& frame) {
    return std::ranges::any_of(libraries(), [&](const Library& library) {
        return std::ranges::any_of(library.copy_calls,
                                   [&](const std::string& pattern) { return matches_frame(frame, pattern); });
    });
}

bool is_installed(const Frame& frame) {
    return frame.owner == Owner::framework || frame.owner == Owner::library;
}

}  // namespace

bool matches_pattern(std::string_view text, std::string_view pattern) {
    return fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), 0) == 0;
}

bool matches_frame(const Frame& frame, std::string_view pattern) {
    const std::size_t colon = pattern.find(':');
    if (colon != std::string_view::npos && !matches_pattern(frame.function, pattern.substr(colon + 1)))
        return false;
    const std::string path = "*/" + std::string(pattern.substr(0, colon));
    return matches_pattern('/' + frame.file, path) ||
           (!frame.is_python() && matches_pattern('/' + frame.module, path));
}

std::span<const trace::Id<Frame>> frames_inside(const trace::Code& code, const trace::Stack& stack) {
    const std::span all(stack.frames);
    if (!stack.site || stack.site_depth >= all.size()) return all;
    return is_installed(code.frames[all[stack.site_depth]]) ? all : all.first(stack.site_depth);
}

trace::Id<Frame> library_frame(const trace::Code& code, trace::Id<trace::Stack> id) {
    if (!id) return {};
    const trace::Stack& stack = code.stacks[id];
    auto inside = frames_inside(code, stack);
    const auto first_of = [&](auto ids, auto test) {
        const auto found = std::ranges::find_if(ids, [&](auto it) { return test(code.frames[it]); });
        return found != ids.end() ? *found : trace::Id<Frame>{};
    };
    // What a copy function calls is only how it copies.
    if (const auto copy_call = first_of(std::views::reverse(inside), is_a_copy_call))
        inside = {std::ranges::find(inside, copy_call) + 1, inside.end()};

    const auto has_a_line = [](const Frame& it) {
        return it.is_python() && it.line != 0 && is_installed(it);
    };
    if (const auto line = first_of(inside, has_a_line)) return line;
    // Of native code, the outermost frame is the one that the user knows. A framework's is its copy function,
    // unless it was compiled into the program, or runs on a thread of its own.
    const std::string_view program =
        stack.site ? std::string_view(code.frames[stack.frames.at(stack.site_depth)].module) : "";
    if (const auto native = first_of(std::views::reverse(inside), [&](const Frame& it) {
            // nvcc writes a stub for each <<<launch>>> of the user's own.
            if (contains(it.file, "cudafe1.stub") || contains(it.function, "cudaLaunchKernel")) return false;
            return !it.is_python() && (it.owner == Owner::library || (it.owner == Owner::framework &&
                                                                      it.line != 0 && it.module == program));
        }))
        return native;
    if (stack.site && !stack.is_inferred) return {};
    return first_of(
        inside, [](const Frame& it) { return !it.is_python() && is_installed(it) && !it.function.empty(); });
}

}  // namespace pinscope::advice
