#pragma once

#include <cuda.h>

// Calls of the fake driver that not every toolkit declares, under names of their own.
namespace fake {

/// The blocks of the context become unreadable, as if their addresses had gone to device memory.
void reset_device();
/// Ends the context and its registrations, and begins another.
void renew_context();
/// The stream only says that it is capturing.
void begin_capture(CUstream stream);
/// Memory that the CPU may not touch.
void* allocate_managed(std::size_t bytes);
void prefetch();
/// To every graph, where it leaves no record.
void add_copy_node();
/// Streams, allocations and the like, whoever made them.
int objects_alive();

/// Reports an upload from pinned memory through the named call, which is given `parameters` as they are.
void upload_through(const char* function, const void* parameters, std::size_t bytes);

}  // namespace fake
