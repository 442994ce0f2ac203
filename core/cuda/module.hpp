#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "core/cuda/stream.hpp"

struct CUfunc_st;
struct CUmod_st;

namespace pinscope::cuda {

struct Extent {
    unsigned x = 1;
    unsigned y = 1;
    unsigned z = 1;
};

struct LaunchShape {
    Extent grid;
    Extent block;
    Bytes shared_memory{};

    /// Enough blocks to give each item a thread.
    static LaunchShape covering(std::uint64_t items, unsigned threads_per_block);
};

/// A kernel whose parameters are known only at run time. Its Module must outlive it.
class Function {
public:
    explicit Function(CUfunc_st* function) : function_(function) {}

    /// `arguments` points at each parameter's value.
    void launch(const Stream& stream, const LaunchShape& shape, void** arguments) const;

    [[nodiscard]] unsigned registers() const;
    [[nodiscard]] unsigned most_threads() const;
    /// Unknown with a driver from before CUDA 12.4.
    [[nodiscard]] std::optional<std::vector<std::uint32_t>> parameter_sizes() const;

private:
    CUfunc_st* function_;
};

/// A kernel with its parameter types, so that a launch with other arguments does not compile.
/// Its Module must outlive it.
template <class... Parameters>
class Kernel {
    static_assert((std::is_trivially_copyable_v<Parameters> && ...),
                  "a kernel's arguments are copied as bytes");
    static_assert((!std::is_pointer_v<Parameters> && ...), "pass a DevicePointer, not a host pointer");

public:
    explicit Kernel(Function function) : function_(function) {}

    void launch(const Stream& stream, const LaunchShape& shape, Parameters... arguments) const {
        std::array<void*, sizeof...(Parameters) + 1> pointers{&arguments..., nullptr};
        function_.launch(stream, shape, pointers.data());
    }

private:
    Function function_;
};

class Module {
public:
    /// From a cubin, a fatbin, or PTX that ends with a zero byte.
    explicit Module(const void* image);

    template <class... Parameters>
    [[nodiscard]] Kernel<Parameters...> kernel(const std::string& name) const {
        return Kernel<Parameters...>(function(name));
    }

    [[nodiscard]] Function function(const std::string& name) const;
    /// A __device__ variable.
    [[nodiscard]] DeviceSpan global(const std::string& name) const;

private:
    std::unique_ptr<CUmod_st, void (*)(CUmod_st*)> module_;
};

/// PTX as a cubin for the current GPU. Throws CudaError with the assembler's messages, which give it this
/// name.
std::string assemble(const std::string& ptx, const std::string& name);

}  // namespace pinscope::cuda
