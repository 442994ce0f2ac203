#pragma once

#include <filesystem>
#include <set>

#include "core/io/native/encoder.hpp"
#include "core/recorder/symbols/module_symbols.hpp"
#include "core/recorder/symbols/source_files.hpp"

namespace pinscope::symbols {

/// Finishes the frames that a tracer sends: names, lines, whose code each is, and the source round the user's
/// lines.
class FrameResolver {
public:
    struct Naming {
        /// With one, paths lose that folder, and other paths all but their package or their last part.
        std::optional<std::filesystem::path> private_base{};
        std::map<std::string, std::string> renamed{};
    };

    explicit FrameResolver(Naming naming) : naming_(std::move(naming)) {}

    void resolve(const events::Frame& raw, events::Encoder& resolved);
    void resolve(const events::CellText& cell, events::Encoder& resolved) const;
    const ModuleSymbols& symbols_of(const std::string& module) {
        return modules_.try_emplace(module, module).first->second;
    }

private:
    [[nodiscard]] std::string as_stored(const std::string& path) const;

    Naming naming_;
    std::map<std::string, ModuleSymbols> modules_;
    SourceFiles sources_;
};

}  // namespace pinscope::symbols
