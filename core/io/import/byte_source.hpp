#pragma once

#include <memory>

#include "core/base/bytes.hpp"
#include "core/base/file.hpp"
#include "core/base/progress.hpp"
#include "core/base/text.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming)

namespace pinscope::import {

inline constexpr Bytes largest_unpacked = 64_GiB;
/// Real traces shrink some 10 to 30 times.
inline constexpr std::uint64_t largest_packing_ratio = 400;

/// A file or a pipe, read once from its start, unpacked if it is gzip, and as UTF-8 if it is UTF-16.
class ByteSource {
public:
    ByteSource(const std::filesystem::path& path, Progress progress);
    ByteSource(const ByteSource&) = delete;
    ByteSource& operator=(const ByteSource&) = delete;
    ~ByteSource();

    /// The first few KiB, which next() will give again.
    [[nodiscard]] std::string_view start() const { return start_; }
    /// Empty at the end. Throws InputError.
    std::string next();

    [[nodiscard]] bool is_packed() const { return inflater_ != nullptr; }
    /// At the end: whether the packed stream stopped short.
    [[nodiscard]] bool was_cut() const { return is_packed() && !is_at_member_end_; }

private:
    std::string next_raw();
    std::string next_unpacked();

    File file_;
    Progress progress_;
    std::uint64_t size_ = 0;
    std::uint64_t read_ = 0;
    std::uint64_t unpacked_ = 0;
    std::unique_ptr<z_stream_s> inflater_;
    std::string packed_;
    bool is_at_member_end_ = false;
    std::string start_;
    bool has_given_start_ = false;
    std::optional<Utf16Decoder> utf16_;
};

}  // namespace pinscope::import
