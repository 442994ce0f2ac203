#pragma once

#include <cuda.h>

#include <atomic>
#include <unordered_map>
#include <vector>

#include "core/tracer/block_registry.hpp"
#include "core/tracer/driver_parameters.hpp"

namespace pinscope::capture {

/// The two ways in which a launch can pass its arguments.
struct AskedLaunch {
    CUfunction function = nullptr;
    void** arguments = nullptr;
    void** extra = nullptr;
    CUstream stream = nullptr;
};

using LaunchReader = AskedLaunch (*)(const void* parameters);

/// Null if the function neither launches nor describes a single kernel.
LaunchReader launch_reader_for(const ApiName& name);

/// Reads the memory that a call has the GPU use with no copy and no kernel, as a memset does.
using TargetReader = trace::Address (*)(const void* parameters);
TargetReader target_reader_for(const ApiName& name);

/// Finds pointers into locked host memory among a launch's arguments. One for each thread.
class ArgumentScanner {
public:
    /// Whether the driver can say how large a kernel's parameters are, which it can from CUDA 12.4.
    static bool is_supported();

    /// A handle may name another kernel once a module is unloaded.
    static void forget_kernels() { ++generation; }

    /// Adds one pointer for each block that is found; with no blocks, reads no argument.
    /// Returns whether the kernel is new to this thread.
    bool scan(const AskedLaunch& launch, const BlockRegistry* blocks,
              std::vector<events::HostPointer>& found);

private:
    struct Parameter {
        std::uint32_t offset = 0;
        std::uint32_t size = 0;
    };
    using Layout = std::vector<Parameter>;
    /// What most launches need, in one line of the cache, since the program's own code keeps emptying that.
    struct alignas(64) Recent {
        CUfunction function = nullptr;
        std::uint8_t count = 0;
        std::array<std::uint16_t, 26> sizes{};
    };

    static Layout layout_of(CUfunction function);
    bool scan_slowly(const AskedLaunch& launch, const BlockRegistry* blocks,
                     std::vector<events::HostPointer>& found);
    Recent& recent_for(CUfunction function) {
        return recent_.at((std::bit_cast<std::uintptr_t>(function) * 0x9E3779B97F4A7C15U) >> 56U);
    }

    static inline std::atomic<std::uint64_t> generation = 0;
    std::uint64_t seen_generation_ = 0;
    /// The driver is asked for a layout only once there is a block to look for.
    std::unordered_map<CUfunction, std::optional<Layout>> kernels_;
    std::vector<Recent> recent_ = std::vector<Recent>(256);
};

}  // namespace pinscope::capture
