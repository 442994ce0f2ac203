#pragma once

#include <string_view>

namespace pinscope::fuzz {

// Checksums would stop every mutation of a .pinscope file at the door. After one of these first bytes, the
// rest is put into sound chunks.
inline constexpr char as_events = 1;
/// Chunks with \xFF\xFE\xFD between them, each starting with its tag.
inline constexpr char as_chunks = 2;

/// Opens, analyses and reports. False if it was refused; any other failure is a bug, and is not caught.
bool read_anything(std::string_view input);

}  // namespace pinscope::fuzz
