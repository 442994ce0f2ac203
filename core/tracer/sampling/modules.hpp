#pragma once

#include <link.h>

#include <filesystem>
#include <map>
#include <span>

#include "core/tracer/event_log.hpp"

namespace pinscope::capture {

/// Tells the launcher where code is loaded, which it needs to unwind the samples.
class ModuleReporter {
public:
    void report_new(EventLog& log) {
        dl_iterate_phdr([](dl_phdr_info* module, std::size_t /*size*/,
                           void* self) { return static_cast<ModuleReporter*>(self)->visit(*module) ? 0 : 1; },
                        this);
        // Outside the loader's lock.
        for (auto& module : std::exchange(found_, {})) {
            if (module.end == 0 || std::exchange(told_[module.start], module.path) == module.path) continue;
            std::error_code problem;
            if (const auto real = std::filesystem::canonical(module.path, problem); !problem)
                module.path = real;
            log.add(module);
        }
    }

private:
    bool visit(const dl_phdr_info& module) {
        if (found_.empty() && std::exchange(loads_, module.dlpi_adds) == module.dlpi_adds) return false;
        events::ModuleLoaded& loaded = found_.emplace_back(
            events::ModuleLoaded{*module.dlpi_name != '\0' ? module.dlpi_name : "/proc/self/exe",
                                 module.dlpi_addr, UINT64_MAX, 0});
        for (const auto& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
            if (segment.p_type != PT_LOAD || (segment.p_flags & unsigned{PF_X}) == 0) continue;
            loaded.start = std::min(loaded.start, loaded.bias + segment.p_vaddr);
            loaded.end = std::max(loaded.end, loaded.bias + segment.p_vaddr + segment.p_memsz);
        }
        return true;
    }

    std::uint64_t loads_ = 0;
    std::vector<events::ModuleLoaded> found_;
    std::map<std::uint64_t, std::string> told_;
};

}  // namespace pinscope::capture
