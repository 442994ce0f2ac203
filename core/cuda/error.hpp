#pragma once

#include "core/base/error.hpp"

namespace pinscope::cuda {

/// A driver call failed. The message names the call, the cause and what to do.
class CudaError : public GpuError {
public:
    CudaError(const std::string& message, int result) : GpuError(message), result_(result) {}

    /// The driver's CUresult.
    [[nodiscard]] int result() const { return result_; }
    [[nodiscard]] bool is_out_of_memory() const;
    [[nodiscard]] bool is_unsupported() const;

private:
    int result_;
};

}  // namespace pinscope::cuda
