#pragma once

#include <cupti.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>

// The fake's parts. "Device" memory is the heap, and all work is done by the time that its call returns.
// FAKE_CUDA holds words that change its behaviour; has_quirk's callers show which.
namespace fake {

bool has_quirk(std::string_view word);

/// Runs `work` between CUPTI's callbacks for the named driver function.
CUresult traced(const char* name, const void* parameters, const std::function<CUresult()>& work);

/// There is one context, and this tells CUPTI's subscriber of its end.
CUcontext context();
void end_context();

/// Activity records for the call in progress on this thread.
void record_copy(CUpti_ActivityMemcpyKind kind, bool host_is_locked, std::size_t bytes, std::uint64_t start);
void record_kernel(const char* name, std::uint64_t start);
std::uint64_t now();

struct Function {
    std::string name;
    std::size_t parameters = 0;  ///< All are 8 bytes.
};

/// Every module's my_array.
inline float* global_pointer = nullptr;

/// Null for an unknown name.
const Function* find_function(const std::string& name);
void run_function(const Function& function, void** arguments);

}  // namespace fake
