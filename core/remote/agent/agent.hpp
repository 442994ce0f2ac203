#pragma once

#include "core/base/child_process.hpp"
#include "core/remote/link.hpp"

// The far end of a connection.
namespace pinscope::remote {

/// Does one job for whoever is on standard input and output.
void serve();

/// The user chose neither for certain: a launcher picks the node, and the folder may be a guess.
std::string running_in(const Command& command);

/// Returns the job's last answer.
format::Chunk serve_recording(Link& link, const format::Chunk& request);

}  // namespace pinscope::remote
