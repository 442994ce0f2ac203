#include "core/cuda/module.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/cuda/driver.hpp"
#include "core/cuda/error.hpp"

namespace pinscope::cuda {
namespace {

CUmodule load_module(const void* image) {
    CUmodule module = nullptr;
    PINSCOPE_CALL(cuModuleLoadData, &module, image);
    return module;
}

unsigned attribute_of(CUfunction function, CUfunction_attribute attribute) {
    int value = 0;
    PINSCOPE_CALL(cuFuncGetAttribute, &value, attribute, function);
    return static_cast<unsigned>(value);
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

unsigned Function::registers() const {
    return attribute_of(function_, CU_FUNC_ATTRIBUTE_NUM_REGS);
}

unsigned Function::most_threads() const {
    return attribute_of(function_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
}

std::optional<std::vector<std::uint32_t>> Function::parameter_sizes() const {
    if (driver().parameter_info == nullptr) return std::nullopt;
    std::vector<std::uint32_t> sizes;
    for (std::size_t offset = 0, size = 0;
         driver().parameter_info(function_, sizes.size(), &offset, &size) == CUDA_SUCCESS;)
        sizes.push_back(static_cast<std::uint32_t>(size));
    return sizes;
}

void Function::launch(const Stream& stream, const LaunchShape& shape, void** arguments) const {
    // More than this has to be asked for.
    if (shape.shared_memory > 48_KiB)
        PINSCOPE_CALL(cuFuncSetAttribute, function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                      static_cast<int>(shape.shared_memory.count));
    PINSCOPE_CALL(cuLaunchKernel, function_, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
                  shape.block.y, shape.block.z, static_cast<unsigned>(shape.shared_memory.count),
                  stream.handle(), arguments, nullptr);
}

Module::Module(const void* image)
    : module_(load_module(image), [](CUmodule module) { driver().cuModuleUnload(module); }) {}

Function Module::function(const std::string& name) const {
    CUfunction function = nullptr;
    check(driver().cuModuleGetFunction(&function, module_.get(), name.c_str()),
          "cuModuleGetFunction(" + name + ")");
    return Function(function);
}

DeviceSpan Module::global(const std::string& name) const {
    CUdeviceptr address = 0;
    Bytes size;
    check(driver().cuModuleGetGlobal(&address, &size.count, module_.get(), name.c_str()),
          "cuModuleGetGlobal(" + name + ")");
    return {.address = address, .size = size};
}

std::string assemble(const std::string& ptx, const std::string& name) {
    std::string log(8192, '\0');
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size() - 1)};
    CUlinkState state = nullptr;
    PINSCOPE_CALL(cuLinkCreate, options.size(), options.data(), values.data(), &state);
    const std::unique_ptr<CUlinkState_st, CUresult (*)(CUlinkState)> owner(state, driver().cuLinkDestroy);
    std::string text = ptx;
    void* cubin = nullptr;
    std::size_t size = 0;
    CUresult result = driver().cuLinkAddData(state, CU_JIT_INPUT_PTX, text.data(), text.size() + 1,
                                             name.c_str(), 0, nullptr, nullptr);
    if (result == CUDA_SUCCESS) result = driver().cuLinkComplete(state, &cubin, &size);
    if (result != CUDA_SUCCESS && log.front() != '\0')
        throw CudaError('\n' + log.substr(0, log.find('\0')), result);
    check(result, "cuLinkComplete");
    return {static_cast<const char*>(cubin), size};
}

}  // namespace pinscope::cuda
