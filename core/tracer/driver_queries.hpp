#pragma once

#include <cuda.h>

#include <array>

#include "core/base/shared_library.hpp"
#include "core/io/native/events.hpp"
#include "core/model/trace.hpp"

// The few questions that the tracer asks of the driver, mostly from inside callbacks.
namespace pinscope::capture {

/// Null if the driver lacks it.
template <class Function>
Function* driver_function(const char* name) {
    return SharedLibrary("libcuda.so.1").find<Function>(name);
}

const char* error_name(CUresult result);

/// Whether CUDA knows nothing of an address, which for a copy that worked means ordinary host memory.
bool is_pageable(trace::Address address);

/// The module and the library that a launch's kernel is from; null for what is unknown.
std::array<const void*, 2> owners_of(CUfunction function);

bool is_capturing(CUstream stream);

bool driver_has(const char* function);

/// The GPUs that this process sees. Not from a callback, and only once CUDA has started.
std::vector<events::Gpu> visible_gpus();
/// Of one of those.
events::GpuSize size_of(const events::Gpu& gpu);

}  // namespace pinscope::capture
