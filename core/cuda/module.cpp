#include "core/cuda/module.hpp"

#include <algorithm>
#include <limits>

#include "core/cuda/driver.hpp"

namespace pinscope::cuda {
namespace {

CUmodule load_module(const void* image) {
    CUmodule module = nullptr;
    PINSCOPE_CALL(cuModuleLoadData, &module, image);
    return module;
}

}  // namespace

LaunchShape LaunchShape::covering(std::uint64_t items, unsigned threads_per_block) {
    if (threads_per_block == 0) throw std::invalid_argument("a block needs at least one thread");
    const std::uint64_t blocks = std::max<std::uint64_t>(1, divide_up(items, threads_per_block));
    if (blocks > std::numeric_limits<int>::max()) {
        throw std::invalid_argument("too many items for one grid. Launch in parts, or use larger blocks");
    }
    return {.grid = {.x = static_cast<unsigned>(blocks)}, .block = {.x = threads_per_block}};
}

void detail::launch(CUfunction function, const Stream& stream, const LaunchShape& shape, void** arguments) {
    PINSCOPE_CALL(cuLaunchKernel, function, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
                  shape.block.y, shape.block.z, static_cast<unsigned>(shape.shared_memory.count),
                  stream.handle(), arguments, nullptr);
}

Module::Module(const void* image)
    : module_(load_module(image), [](CUmodule module) { driver().cuModuleUnload(module); }) {}

CUfunction Module::function(const std::string& name) const {
    CUfunction function = nullptr;
    check(driver().cuModuleGetFunction(&function, module_.get(), name.c_str()),
          "cuModuleGetFunction(" + name + ")");
    return function;
}

}  // namespace pinscope::cuda
