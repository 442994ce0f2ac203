#pragma once

#include <array>
#include <memory>
#include <string>
#include <type_traits>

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

namespace detail {
void launch(CUfunc_st* function, const Stream& stream, const LaunchShape& shape, void** arguments);
}

/// A kernel with its parameter types, so that a launch with other arguments does not compile.
/// Its Module must outlive it.
template <class... Parameters>
class Kernel {
    static_assert((std::is_trivially_copyable_v<Parameters> && ...),
                  "a kernel's arguments are copied as bytes");
    static_assert((!std::is_pointer_v<Parameters> && ...), "pass a DevicePointer, not a host pointer");

public:
    explicit Kernel(CUfunc_st* function) : function_(function) {}

    void launch(const Stream& stream, const LaunchShape& shape, Parameters... arguments) const {
        std::array<void*, sizeof...(Parameters) + 1> pointers{&arguments..., nullptr};
        detail::launch(function_, stream, shape, pointers.data());
    }

private:
    CUfunc_st* function_;
};

class Module {
public:
    /// From a cubin, a fatbin, or PTX that ends with a zero byte.
    explicit Module(const void* image);

    template <class... Parameters>
    [[nodiscard]] Kernel<Parameters...> kernel(const std::string& name) const {
        return Kernel<Parameters...>(function(name));
    }

private:
    [[nodiscard]] CUfunc_st* function(const std::string& name) const;

    std::unique_ptr<CUmod_st, void (*)(CUmod_st*)> module_;
};

}  // namespace pinscope::cuda
