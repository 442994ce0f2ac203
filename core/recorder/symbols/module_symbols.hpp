#pragma once

#include <memory>

#include "core/model/stacks.hpp"

namespace pinscope::symbols {

/// The names and lines of one program or shared library.
class ModuleSymbols {
public:
    /// A file that cannot be read has no symbols.
    explicit ModuleSymbols(const std::string& path);
    ModuleSymbols(const ModuleSymbols&) = delete;
    ModuleSymbols& operator=(const ModuleSymbols&) = delete;
    ~ModuleSymbols();

    /// `raw` with its function, file and line, after a frame for each function inlined there.
    [[nodiscard]] std::vector<trace::Frame> resolve(const trace::Frame& raw) const;

private:
    struct Index;
    std::unique_ptr<Index> index_;
};

}  // namespace pinscope::symbols
