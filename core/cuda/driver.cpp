#include "core/cuda/driver.hpp"

#include <fmt/core.h>

#include "core/base/shared_library.hpp"
#include "core/cuda/error.hpp"

namespace pinscope::cuda {
namespace {

template <class Function>
void bind(const SharedLibrary& library, const char* name, Function*& entry) {
    entry = library.find<Function>(name);
    if (entry == nullptr) {
        throw GpuError(fmt::format("the NVIDIA driver has no {}: update it to version 525 or later", name));
    }
}

Driver load() {
    const SharedLibrary library("libcuda.so.1");
    if (!library) {
        throw GpuError(
            fmt::format("no NVIDIA driver was found ({}). Measuring needs an NVIDIA GPU and its driver; "
                        "in a container, pass the GPU through",
                        library.problem()));
    }
    Driver loaded;
#define PINSCOPE_QUOTE(symbol) #symbol
#define PINSCOPE_BIND(function) bind(library, PINSCOPE_QUOTE(function), loaded.function);
    PINSCOPE_DRIVER_FUNCTIONS(PINSCOPE_BIND)
    bind(library, "cuEventElapsedTime", loaded.elapsed_time);
    loaded.parameter_info =
        library.find<std::remove_pointer_t<decltype(loaded.parameter_info)>>("cuFuncGetParamInfo");
    return loaded;
}

}  // namespace

const Driver& driver() {
    static const Driver loaded = load();
    return loaded;
}

}  // namespace pinscope::cuda
