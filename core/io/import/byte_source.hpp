#pragma once

#include <memory>

#include "core/base/bytes.hpp"
#include "core/base/encoding.hpp"
#include "core/base/file.hpp"
#include "core/base/progress.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming)

namespace pinscope::import {

inline constexpr Bytes largest_unpacked = 64_GiB;
/// Real traces shrink some 10 to 30 times.
inline constexpr std::uint64_t largest_packing_ratio = 400;

/// A file or a pipe, read once, unpacked if it is gzip, and as UTF-8 if it is UTF-16.
class ByteSource {
public:
    ByteSource(File file, Progress progress);

    /// The first part, which next() will give again.
    [[nodiscard]] std::string_view start() const { return start_; }
    /// Empty at the end. Throws InputError.
    std::string next();
    /// next() does this too. It lets a reader be cancelled while it works on what it has.
    void report_progress() const;

    [[nodiscard]] bool is_packed() const;
    /// At the end: whether the packed stream stopped short.
    [[nodiscard]] bool was_cut() const { return was_cut_; }

private:
    std::string next_unpacked();

    std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
    Progress progress_;
    std::uint64_t size_ = 0;  ///< 0 for a pipe.
    std::uint64_t unpacked_ = 0;
    bool was_cut_ = false;
    std::string start_;
    bool has_given_start_ = false;
    std::optional<Utf16Filter> text_;
};

}  // namespace pinscope::import
