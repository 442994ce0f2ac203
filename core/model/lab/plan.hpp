#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/model/lab/mode.hpp"
#include "core/model/lab/own_kernel.hpp"
#include "kernels/catalog.hpp"

namespace pinscope::lab {

/// One point to measure.
struct Case {
    std::string kernel;
    Mode mode = Mode::pageable;
    std::optional<Mode> download_mode{};  ///< Only when it was picked apart from `mode`.
    Bytes size;

    [[nodiscard]] Mode output_mode() const { return download_mode.value_or(mode); }

    /// "pinned", or "pinned / mapped" with a download mode.
    [[nodiscard]] std::string mode_label() const;
    /// "saxpy, pinned, 64 MiB".
    [[nodiscard]] std::string label() const;

    bool operator==(const Case&) const = default;
};

struct Plan {
    int device = 0;
    std::vector<std::string> kernels;
    std::vector<Mode> modes;
    std::optional<Mode> download_mode{};
    std::vector<Bytes> sizes;
    bool trace = true;
    std::optional<OwnKernel> own{};  ///< Measured in place of built-in kernels.
    Bytes cached_below{};  ///< A smaller ordinary array may stay in the CPU's caches from pass to pass.

    /// By kernel, then size, then mode: the order in which they are measured.
    [[nodiscard]] std::vector<Case> cases() const;
};

inline constexpr std::string_view default_kernels = "upload,download";
inline constexpr std::string_view default_modes = "all";
inline constexpr std::string_view default_sizes = "4K..256M";

Plan default_plan();
/// Leaves out `overlapped` if its arguments rule that out, and keeps one mode if every buffer has its own.
/// Throws InputError.
Plan plan_for(OwnKernel kernel, std::vector<Mode> modes, std::vector<Bytes> sizes);
/// Says which of the modes that plan leaves out, and why, if it does.
std::optional<std::string> left_out_of(const OwnKernel& kernel, const std::vector<Mode>& modes);

// The parsers take comma-separated lists, drop repeats, and throw InputError.

const kernels::KernelInfo& kernel_named(std::string_view text);
std::vector<std::string> parse_kernels(std::string_view text);
std::vector<Mode> parse_modes(std::string_view text);

/// Sizes and ranges, such as "1M,64M", "4K..256M" (steps of 4) or "1M..8M:2". Sorted.
std::vector<Bytes> parse_sizes(std::string_view text);

/// Multiplies up from `first`, and always includes `last`.
std::vector<Bytes> size_range(Bytes first, Bytes last, std::uint64_t factor = 4);

}  // namespace pinscope::lab
