#include "core/recorder/symbols/frame_resolver.hpp"

#include "core/model/ownership.hpp"

namespace pinscope::symbols {
namespace {

namespace fs = std::filesystem;
using trace::Owner;

bool is_present(const fs::path& path) {
    std::error_code problem;
    return fs::exists(path, problem);
}

/// The outermost package that holds a file, wherever it is installed; empty for a script.
fs::path top_package(const fs::path& file) {
    fs::path package;
    for (auto folder = file.parent_path(); folder.has_relative_path() && is_present(folder / "__init__.py");
         folder = folder.parent_path()) {
        package = folder;
    }
    return package;
}

Owner owner_of(const trace::Frame& frame) {
    const Owner by_path = frame.is_python() ? trace::owner_of_python_file(frame.file)
                                            : trace::owner_of_native_code(frame.module, frame.file);
    if (by_path != Owner::user) return by_path;
    // A framework may be on PYTHONPATH, or be run from its source tree.
    const fs::path file = frame.is_python() ? frame.file : frame.module;
    if (trace::is_framework_package(top_package(file).filename().native())) return Owner::framework;
    const bool is_entry_script =
        frame.is_python() && !file.has_extension() && is_present(file.parent_path() / "python3");
    // The runtime is usually linked into the program, with no lines of its own.
    const bool is_runtime = !frame.is_python() && frame.line == 0 &&
                            (frame.function.empty() || frame.function.starts_with("cuda") ||
                             frame.function.starts_with("_") || frame.function.starts_with("libcudart"));
    return is_entry_script || is_runtime ? Owner::system : Owner::user;
}

}  // namespace

std::string FrameResolver::as_stored(const std::string& path) const {
    if (const auto name = naming_.renamed.find(path); name != naming_.renamed.end()) return name->second;
    if (!naming_.private_base || !path.starts_with('/')) return path;
    constexpr std::string_view packages = "-packages/";
    if (const auto at = path.rfind(packages); at != std::string::npos)
        return path.substr(at + packages.size());
    const fs::path package = top_package(path);
    const auto relative = fs::path(path).lexically_relative(*naming_.private_base);
    if (!relative.empty() && *relative.begin() != ".." &&
        !trace::is_framework_package(package.filename().native()))
        return relative;
    return fs::path(path).lexically_relative((package.empty() ? fs::path(path) : package).parent_path());
}

void FrameResolver::resolve(const events::CellText& cell, events::Encoder& resolved) const {
    // Libraries keep the code that they generate there too.
    if (trace::owner_of_python_file(cell.file) != Owner::user) return;
    const std::string file = as_stored(fs::path(cell.file).lexically_normal());
    std::uint32_t line = 0;
    for (auto& text : source_lines(cell.text))
        resolved.add(events::SourceLine{file, ++line, std::move(text)});
}

void FrameResolver::resolve(const events::Frame& raw, events::Encoder& resolved) {
    std::vector frames{raw.frame};
    if (raw.frame.is_python()) {
        frames.front().file = fs::path(raw.frame.file).lexically_normal();
    } else if (trace::owner_of_native_code(raw.frame.module, "") != Owner::driver) {
        frames = symbols_of(raw.frame.module).resolve(raw.frame);
    }
    for (trace::Frame& frame : frames) {
        frame.owner = owner_of(frame);
        const std::string source = std::exchange(frame.file, as_stored(frame.file));
        frame.module = as_stored(frame.module);
        resolved.add(events::Frame{.number = raw.number, .frame = frame});
        if (frame.owner < Owner::library || frame.line == 0) continue;
        for (auto& [line, text] : sources_.around(source, frame.line)) {
            resolved.add(events::SourceLine{.file = frame.file, .line = line, .text = std::move(text)});
        }
    }
}

}  // namespace pinscope::symbols
