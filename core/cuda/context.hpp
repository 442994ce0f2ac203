#pragma once

#include <string>
#include <vector>

#include "core/base/bytes.hpp"

struct CUctx_st;

namespace pinscope::cuda {

struct Device {
    int ordinal = 0;
    std::string name;
    std::string pci_address;
    Bytes memory;
    int compute_major = 0;
    int compute_minor = 0;
};

/// The visible GPUs. Throws GpuError if there is no driver or no GPU.
std::vector<Device> list_devices();

/// The newest CUDA version that the driver supports, as "13.0".
std::string driver_cuda_version();

/// Holds a GPU's primary context, the one that the runtime API shares, and makes it current on this thread.
/// It must outlive every stream, module and buffer made under it.
class Context {
public:
    explicit Context(int ordinal = 0);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    /// For each further thread that uses the GPU.
    void make_current() const;
    void synchronize() const;
    [[nodiscard]] Bytes free_memory() const;
    [[nodiscard]] const Device& device() const { return device_; }

private:
    Device device_;
    int handle_of_device_ = 0;
    CUctx_st* context_ = nullptr;
};

}  // namespace pinscope::cuda
