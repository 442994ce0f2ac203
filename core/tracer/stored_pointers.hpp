#pragma once

#include <cuda.h>

#include <mutex>

#include "core/tracer/block_registry.hpp"
#include "core/tracer/copy_parameters.hpp"

namespace pinscope::capture {

/// Follows pointers into locked host memory that small uploads store on the device. One in a module's global
/// counts as given to every kernel of that module. Any thread may use it.
class StoredPointers {
public:
    struct Global {
        trace::Address address = 0;
        Bytes bytes;
        const void* owner = nullptr;  ///< Its module or library.
    };

    void add_global(const Global& global);
    void forget(const void* owner);

    /// After a copy that worked, and may have been an upload.
    void scan_upload(const AskedCopy& copy, const BlockRegistry& blocks,
                     std::vector<events::HostPointer>& found);
    /// Adds the pointers that the kernel's globals hold.
    void add_for_launch(CUfunction function, const BlockRegistry& blocks,
                        std::vector<events::HostPointer>& found);

private:
    struct Held {
        trace::Address pointer = 0;
        std::uint32_t block = 0;
        const void* owner = nullptr;
    };

    std::mutex mutex_;
    std::map<trace::Address, Global> globals_by_end_;
    std::map<trace::Address, Held> held_;
    std::atomic<bool> holds_any_ = false;
};

}  // namespace pinscope::capture
