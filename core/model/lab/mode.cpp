#include "core/model/lab/mode.hpp"

#include <array>

#include "core/base/names.hpp"

namespace pinscope::lab {
namespace {

using trace::HostKind;

constexpr std::array<ModeInfo, 9> modes{{
    {Mode::pageable, "pageable", HostKind::pageable,
     "An ordinary array. The driver stages it through a pinned buffer of its own.",
     "For small or one-off copies."},
    {Mode::pinned, "pinned", HostKind::pinned,
     "Allocated locked in RAM, so the copy engine reaches it directly.",
     "For buffers that you copy again and again."},
    {Mode::write_combined, "write-combined", HostKind::pinned,
     "Pinned, and not cached by the CPU, whose reads of it are very slow.",
     "For uploads that the CPU only writes."},
    {Mode::registered, "registered", HostKind::pinned, "An existing array, pinned in place.",
     "For an array that you did not allocate."},
    {Mode::pooled, "pooled", HostKind::pinned, "Pinned, borrowed from a pool that has paid for the pinning.",
     "For short-lived buffers, in a loop."},
    {Mode::mapped, "mapped", HostKind::mapped, "Zero-copy: the kernel reads and writes pinned host memory.",
     "For data that a kernel touches once, or sparsely."},
    {Mode::mapped_registered, "mapped-registered", HostKind::mapped,
     "Zero-copy on an existing array, pinned in place.", "For zero-copy on an array that exists."},
    {Mode::overlapped, "overlapped", HostKind::pinned,
     "Pinned, in pieces, with a stream each for uploads, kernels and downloads.",
     "For large work that can be cut into pieces."},
    {Mode::staged, "staged", HostKind::pinned,
     "An ordinary array that threads push through a small pinned ring.",
     "For large arrays that are too dear to pin."},
}};

}  // namespace

std::span<const ModeInfo> all_modes() {
    return modes;
}

const ModeInfo& info(Mode mode) {
    return modes.at(static_cast<std::size_t>(mode));
}

Mode parse_mode(std::string_view text) {
    return find_by_name(modes, text, "mode").mode;
}

}  // namespace pinscope::lab
