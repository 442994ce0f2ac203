#pragma once

#include <cupti.h>

#include <atomic>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "tests/fake/streams.hpp"

// The fake's parts. "Device" memory is the heap. Work takes no time of its own, but for the kernel "spin".
// FAKE_CUDA holds words that change its behaviour; has_quirk's callers show which.
namespace fake {

inline std::atomic<int> live_objects = 0;

bool has_quirk(std::string_view word);

/// Runs `work` between CUPTI's callbacks for the named driver function.
CUresult traced(const char* name, const void* parameters, const std::function<CUresult()>& work);

/// There is one context, and this tells CUPTI's subscriber of its end.
CUcontext context();
void end_context();
void report_copy_node();

/// Queues work for the call in progress on this thread, with its activity record.
void queue_copy(CUstream stream, CUpti_ActivityMemcpyKind kind, bool host_is_locked, std::size_t bytes,
                std::function<void()> work);
void queue_kernel(CUstream stream, const char* name, std::uint64_t duration, std::function<void()> work);
void record_memset(CUstream stream);
/// As in CUPTI before 13.2, after this thread's copy within the GPU.
bool has_open_copy();
std::uint64_t now();

struct Function {
    std::string name;
    std::size_t parameters = 0;     ///< All are 8 bytes.
    bool takes_one_struct = false;  ///< Whose fields those are.
};

/// Every module's my_array.
inline float* global_pointer = nullptr;

/// Null for an unknown name.
const Function* find_function(const std::string& name);
void run_function(const Function& function, void** arguments);

}  // namespace fake
