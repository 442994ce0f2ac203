#include "core/lab/user_kernel/nvrtc.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/base/cuda_folders.hpp"
#include "core/base/error.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/shared_library.hpp"
#include "core/base/text.hpp"

namespace pinscope::compile {
namespace {

/// Its header is a package of its own, and the few calls here have not changed since CUDA 11. They return 0
/// on success.
class Nvrtc {
public:
    Nvrtc() {
        for (const auto& candidate : candidates()) {
            if (!library_.emplace(candidate)) continue;
            library_->load_companion("libnvrtc-builtins.so." + version());
            return;
        }
        throw GpuError(
            "NVRTC was not found, so CUDA source cannot be compiled. Install the toolkit's nvrtc package, "
            "set PINSCOPE_NVRTC to libnvrtc's path, or give PTX or a cubin");
    }

    template <class... Arguments>
    int call(const std::string& name, Arguments... arguments) const {  // NOLINT(modernize-use-nodiscard)
        const auto function = library_->find<int(Arguments...)>(("nvrtc" + name).c_str());
        if (function == nullptr)
            throw GpuError("this NVRTC has no nvrtc" + name + ": pinscope needs version 12 or 13");
        return function(arguments...);
    }

    /// `what` is ProgramLog, PTX or CUBIN.
    std::string fetch(void* program, const std::string& what) const {
        std::size_t size = 0;
        call("Get" + what + "Size", program, &size);
        std::string content(size, '\0');
        if (size > 0) call("Get" + what, program, content.data());
        return content;
    }

    /// The toolkit's headers, such as cuda_fp16.h, lie beside its libraries.
    [[nodiscard]] std::string include_folder() const { return library_->folder() / "../include"; }

    [[nodiscard]] std::string version() const {
        int major = 0;
        int minor = 0;
        call("Version", &major, &minor);
        return fmt::format("{}.{}", major, minor);
    }

private:
    static std::vector<std::string> candidates() {
        if (const char* chosen = std::getenv("PINSCOPE_NVRTC")) return {chosen};
        return toolkit_paths({"libnvrtc.so.13", "libnvrtc.so.12"});
    }

    std::optional<SharedLibrary> library_;
};

// NVRTC has no standard headers, and has built in most of what kernels include them for.
constexpr const char* standard_types = R"(#pragma once
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long long uint64_t;
namespace std { using ::size_t; using ::int32_t; using ::int64_t; using ::uint8_t; using ::uint32_t; using ::uint64_t; using ::printf; }
)";
constexpr std::array stood_in_for{
    "stdio.h",  "cstdio",   "stdint.h", "cstdint",        "stddef.h",
    "cstddef",  "stdlib.h", "cstdlib",  "math.h",         "cmath",
    "assert.h", "cassert",  "cuda.h",   "cuda_runtime.h", "device_launch_parameters.h"};

}  // namespace

NvrtcOutput run_nvrtc(const lab::OwnKernel& kernel, int architecture) {
    const Nvrtc nvrtc;
    std::array<const char*, stood_in_for.size()> contents{};
    contents.fill(standard_types);
    void* program = nullptr;
    if (nvrtc.call("CreateProgram", &program, kernel.code.c_str(), kernel.name.c_str(), int{contents.size()},
                   contents.data(), stood_in_for.data()) != 0)
        throw GpuError("NVRTC could not start on " + kernel.name);
    const auto destroy = [&](void** made) { nvrtc.call("DestroyProgram", made); };
    const std::unique_ptr<void*, decltype(destroy)> owner(&program, destroy);

    const bool is_instance = contains(kernel.entry, "<");
    if (is_instance) nvrtc.call("AddNameExpression", program, kernel.entry.c_str());
    const std::array options{fmt::format("--gpu-architecture=sm_{}", architecture),
                             std::string("--std=c++17"), "-I" + (kernel.folder.empty() ? "." : kernel.folder),
                             "-I" + data_path("kernels").string(), "-I" + nvrtc.include_folder()};
    std::array<const char*, options.size()> words{};
    std::ranges::transform(options, words.begin(), &std::string::c_str);
    const bool failed = nvrtc.call("CompileProgram", program, int{words.size()}, words.data()) != 0;

    const auto text_of = [&](const char* what) {
        const std::string text = nvrtc.fetch(program, what);
        return std::string(trim(text.substr(0, text.find('\0'))));
    };
    const std::string log = text_of("ProgramLog");
    if (failed) {
        const char* hint =
            contains(log, "host function") || contains(log, "could not open source file")
                ? "\nOnly device code can be compiled here: leave out main() and the host's headers."
                : "";
        throw InputError(fmt::format("{} does not compile:\n{}{}", kernel.name, log, hint));
    }
    NvrtcOutput output{.cubin = nvrtc.fetch(program, "CUBIN"), .ptx = text_of("PTX"), .log = log};
    if (const char* symbol = nullptr;
        is_instance && nvrtc.call("GetLoweredName", program, kernel.entry.c_str(), &symbol) == 0)
        output.instance = symbol;
    return output;
}

std::string nvrtc_version() {
    return "NVRTC " + Nvrtc().version();
}

}  // namespace pinscope::compile
