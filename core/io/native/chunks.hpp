#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/bytes.hpp"

// The container of a .pinscope file: a header, then checksummed chunks. See docs/file-format.md.
namespace pinscope::format {

inline constexpr std::string_view magic = "PINSCOPE";
inline constexpr std::uint32_t version = 2;
inline constexpr Bytes largest_chunk = 256_MiB;
/// Of a file's unpacked size to its own. Times do not repeat, so real files stay under 20.
inline constexpr std::uint64_t largest_ratio = 200;

struct Chunk {
    std::string tag;            ///< Four letters.
    std::uint32_t channel = 0;  ///< Which process it is about, where there are several.
    std::string payload;
};

std::string file_header();
std::string encode(const Chunk& chunk);

/// Takes a file or a pipe in parts of any size. Foreign or damaged data throws InputError.
class ChunkReader {
public:
    void feed(std::string_view data);

    /// None until a whole chunk has been fed.
    std::optional<Chunk> next();

    [[nodiscard]] bool has_header() const { return has_header_; }

    /// Whether what was fed stops in the middle of a chunk.
    [[nodiscard]] bool has_leftover() const { return !unread().empty(); }

private:
    [[nodiscard]] std::string_view unread() const { return std::string_view(buffer_).substr(read_); }
    bool take_header();

    std::string buffer_;
    std::size_t read_ = 0;
    std::uint64_t discarded_ = 0;
    bool has_header_ = false;
};

}  // namespace pinscope::format
