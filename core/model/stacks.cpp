#include "core/model/stacks.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/model/ownership.hpp"

namespace pinscope::trace {
namespace {

/// A function's own name, as it stands in a mangled symbol.
std::string mangled(const std::string& function) {
    const auto name = function.substr(function.rfind(':') + 1);
    const auto bare = name.substr(0, name.find('<'));
    return std::to_string(bare.size()) + bare;
}

/// `python -c` calls its code <string>, and so does exec(): it is the user's if all else runs inside it,
/// unless multiprocessing wrote it to start a worker.
bool runs_command_line_code(const Code& code, const std::vector<Id<Frame>>& innermost_first) {
    const Frame* outermost = nullptr;
    for (const auto id : innermost_first) {
        const Frame& frame = code.frames[id];
        if (frame.file.ends_with("multiprocessing/spawn.py")) return false;
        if (frame.is_python()) outermost = &frame;
    }
    return outermost != nullptr && outermost->file == "<string>";
}

Framework framework_in(const Frame& frame) {
    const std::string& path = frame.is_python() ? frame.file : frame.module;
    // Python itself may lie in an environment that is named after a framework.
    return frame.owner == Owner::system && contains(path, "python") ? Framework::cpp : framework_at(path);
}

constexpr int users_line = 3;

/// As a site: the user's line; failing that an installed application's line; failing that the user's
/// function.
int merit(const Frame& frame) {
    if (frame.line == 0) return frame.owner == Owner::user ? 1 : 0;
    if (frame.owner == Owner::user) return users_line;
    return frame.owner == Owner::library && frame.is_python() ? 2 : 0;
}

}  // namespace

std::string Frame::label() const {
    if (line != 0) return fmt::format("{}:{} in {}", file, line, function);
    if (is_python()) return function;
    if (offset == 0) return fmt::format("{} in {}", function, base_name(module));
    return fmt::format("{}{}{}+{:#x}", function, function.empty() ? "" : " in ", base_name(module), offset);
}

std::string Site::label() const {
    if (has_line()) return fmt::format("{}:{}", base_name(file), line);
    return file.empty() ? function : fmt::format("{} in {}", function, base_name(file));
}

Stack Code::make_stack(std::vector<Id<Frame>> innermost_first, std::size_t passed_over) {
    Stack stack{.frames = std::move(innermost_first)};
    const Frame* best = nullptr;
    int best_worth = 0;
    std::string_view stub;
    const bool is_inline_program = runs_command_line_code(*this, stack.frames);
    for (std::uint32_t depth = 0; depth < stack.frames.size(); ++depth) {
        const Frame& frame = frames[stack.frames[depth]];
        // A <<<launch>>> passes through a stub, and a function with the kernel's name and line that calls it.
        const bool is_stub = contains(frame.function, "__device_stub_");
        const bool calls_stub = !frame.function.empty() && contains(stub, mangled(frame.function));
        stub = is_stub ? std::string_view(frame.function) : std::string_view();
        const int worth = is_inline_program && frame.file == "<string>" ? users_line : merit(frame);
        if (!is_stub && !calls_stub && worth > best_worth && depth >= passed_over)
            std::tie(best, best_worth, stack.site_depth) = std::tuple(&frame, worth, depth);
        if (stack.framework == Framework::cpp && (best == nullptr || !best->is_python()))
            stack.framework = framework_in(frame);
    }
    if (best == nullptr) return stack;
    if (!best->is_python() && best->line != 0 && stack.framework != Framework::pytorch)
        stack.framework = Framework::cpp;

    Site site{
        .file = best->line != 0 ? best->file : best->module, .line = best->line, .function = best->function};
    if (!site.has_line() && site.function.empty()) site.function = fmt::format("{:#x}", best->offset);
    auto& row = site_rows_[{site.file, site.line, site.has_line() ? "" : site.function}];
    if (!row) row = sites.add(std::move(site));
    stack.site = row;
    return stack;
}

std::string_view Code::source_at(const Site& site) const {
    const auto file = sources.find(site.file);
    if (file == sources.end()) return {};
    const auto line = file->second.find(site.line);
    return line != file->second.end() ? std::string_view(line->second) : std::string_view();
}

}  // namespace pinscope::trace
