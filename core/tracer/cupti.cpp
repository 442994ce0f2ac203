#include "core/tracer/cupti.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/base/cuda_folders.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope::capture {
namespace {

std::vector<std::string> loaded_libraries() {
    std::vector<std::string> paths;
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
            static_cast<std::vector<std::string>*>(result)->emplace_back(module->dlpi_name);
            return 0;
        },
        &paths);
    return paths;
}

/// A CUPTI of a newer major version than the driver does not work with it.
int driver_major_version() {
    int version = 0;
    const auto get_version = SharedLibrary("libcuda.so.1").find<CUresult(int*)>("cuDriverGetVersion");
    return get_version != nullptr && get_version(&version) == CUDA_SUCCESS ? version / 1000 : 13;
}

std::vector<std::string> candidates(std::vector<std::string> package_folders) {
    std::vector<std::string> paths;
    for (const std::string& path : loaded_libraries()) {
        if (base_name(path).starts_with("libcupti")) paths.push_back(path);
        constexpr std::string_view packages = "-packages/";
        if (!contains(path, packages)) continue;
        const std::string folder = path.substr(0, path.rfind(packages) + packages.size());
        if (std::ranges::count(package_folders, folder) == 0) package_folders.push_back(folder);
    }
    if (const char* chosen = std::getenv("PINSCOPE_CUPTI"); chosen != nullptr && *chosen != '\0') {
        // A slip in its name must not pass unnoticed.
        if (paths.empty() && !SharedLibrary(chosen)) return {chosen};
        paths.emplace_back(chosen);
    }

    // One that is too new comes last, so that it can be named.
    for (const int major : driver_major_version() >= 13 ? std::array{13, 12} : std::array{12, 13}) {
        const std::string name = "libcupti.so." + std::to_string(major);
        // A Python program may load its own copy later, by its path, and that must be this one.
        for (const auto& folder : package_folders)
            std::ranges::move(wheel_paths(folder, name), std::back_inserter(paths));
        std::ranges::move(toolkit_paths({name}), std::back_inserter(paths));
    }
    return paths;
}

template <class Function>
void bind(const Cupti& cupti, const char* name, Function*& entry) {
    entry = cupti.library.find<Function>(name);
    if (entry == nullptr) throw GpuError(cupti.path + " has no " + name + ": pinscope needs CUPTI 12 or 13");
}

void require_suits_driver(const Cupti& cupti) {
    const int major = std::max(12, static_cast<int>(cupti.version() / 10'000));
    const int driver = driver_major_version();
    if (major <= driver) return;
    throw GpuError(
        cupti.path + " is CUPTI " + std::to_string(major) +
        ", too new for this driver, which supports CUDA " + std::to_string(driver) +
        ". Update the driver, or name a CUPTI 12 in PINSCOPE_CUPTI: pip's nvidia-cuda-cupti-cu12 has one");
}

std::string_view remedy(CUptiResult result) {
    switch (result) {
        case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
            return "Another profiler is active in this process, and CUPTI serves one at a time: run without "
                   "it";
        case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
            return "The driver keeps the counters for administrators: run as root, or set the nvidia "
                   "module's "
                   "option NVreg_RestrictProfilingToAdminUsers=0";
        case CUPTI_ERROR_NOT_INITIALIZED:
        case CUPTI_ERROR_NOT_COMPATIBLE:
        case CUPTI_ERROR_INVALID_PARAMETER:
        case CUPTI_ERROR_INVALID_DEVICE:
            return "This CUPTI may not suit the driver or the GPU: name another in PINSCOPE_CUPTI";
        case CUPTI_ERROR_HARDWARE_BUSY:
            return "Another profiler or monitor, such as DCGM, holds the counters";
        default: return "Run `pinscope doctor`";
    }
}

}  // namespace

std::string Cupti::try_each(const std::function<void(const Cupti&)>& use,
                            const std::vector<std::string>& package_folders) {
    std::string not_found;
    std::string refusal;
    std::set<const void*> tried;
    for (const auto& candidate : candidates(package_folders)) {
        Cupti cupti{.library = SharedLibrary(candidate), .path = candidate};
        if (not_found.empty()) not_found = cupti.library.problem();
        auto* entry = cupti.library.find<void>("cuptiSubscribe");
        if (!cupti.library || !tried.insert(entry).second) continue;
        if (Dl_info where{}; dladdr(entry, &where) != 0) cupti.path = where.dli_fname;
        try {
#define PINSCOPE_BIND(function) bind(cupti, #function, cupti.function);
            PINSCOPE_CUPTI_FUNCTIONS(PINSCOPE_BIND)
            require_suits_driver(cupti);
            use(cupti);
            return refusal;
        } catch (const AnotherProfiler&) {
            throw;
        } catch (const GpuError& error) {
            if (refusal.empty()) refusal = error.what();
        }
    }
    if (!refusal.empty()) throw GpuError(refusal);
    throw GpuError("CUPTI was not found (" + not_found +
                   "). Install the CUDA toolkit's cupti package or pip's " +
                   (driver_major_version() >= 13 ? "nvidia-cuda-cupti" : "nvidia-cuda-cupti-cu12") +
                   ", or set PINSCOPE_CUPTI to libcupti's path");
}

Cupti Cupti::load() {
    std::optional<Cupti> first;
    try_each([&](const Cupti& cupti) { first = cupti; });
    return *first;
}

std::uint32_t Cupti::version() const {
    std::uint32_t number = 0;
    cuptiGetVersion(&number);
    return number;
}

void Cupti::check(CUptiResult result, const char* call) const {
    if (result == CUPTI_SUCCESS) return;
    const char* name = nullptr;
    cuptiGetResultString(result, &name);
    const std::string problem = std::string(call) +
                                " failed: " + (name != nullptr ? name : std::to_string(result)) + ". " +
                                std::string(remedy(result));
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) throw AnotherProfiler(problem);
    throw GpuError(problem);
}

}  // namespace pinscope::capture
