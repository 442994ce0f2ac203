#include "core/io/native/chunks.hpp"

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include <array>
#include <bit>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace pinscope::format {
namespace {

static_assert(std::endian::native == std::endian::little, "headers are stored as they lie in memory");

constexpr int compression_level = 3;

struct ChunkHeader {
    std::array<char, 4> tag;
    std::uint32_t channel;
    std::uint32_t stored_size;
    std::uint32_t payload_size;
    std::uint32_t stored_checksum;
    std::uint32_t header_checksum;  ///< So that a damaged size is not taken for a cut-off file.
};

std::string_view bytes_of(const auto& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class Value>
Value value_at(std::string_view data) {
    Value value{};
    std::memcpy(&value, data.data(), sizeof value);
    return value;
}

std::uint32_t checksum(std::string_view data) {
    return XXH32(data.data(), data.size(), 0);
}

std::uint32_t checksum(const ChunkHeader& header) {
    return checksum(bytes_of(header).substr(0, offsetof(ChunkHeader, header_checksum)));
}

}  // namespace

std::string file_header() {
    return std::string(magic).append(bytes_of(version));
}

std::string encode(const Chunk& chunk) {
    if (chunk.payload.size() > largest_chunk.count) {
        throw Error(fmt::format("cannot save a chunk of more than {}", format_bytes(largest_chunk)));
    }
    std::string stored(ZSTD_compressBound(chunk.payload.size()), '\0');
    const std::size_t size = ZSTD_compress(stored.data(), stored.size(), chunk.payload.data(),
                                           chunk.payload.size(), compression_level);
    if (ZSTD_isError(size) != 0) throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
    stored.resize(size);

    ChunkHeader header{.channel = chunk.channel,
                       .stored_size = static_cast<std::uint32_t>(size),
                       .payload_size = static_cast<std::uint32_t>(chunk.payload.size()),
                       .stored_checksum = checksum(stored)};
    chunk.tag.copy(header.tag.data(), header.tag.size());
    header.header_checksum = checksum(header);
    return std::string(bytes_of(header)).append(stored);
}

void ChunkReader::feed(std::string_view data) {
    buffer_.erase(0, read_);
    discarded_ += read_;
    read_ = 0;
    buffer_ += data;
}

bool ChunkReader::take_header() {
    if (!magic.starts_with(unread().substr(0, magic.size()))) throw InputError("it is not a pinscope file");
    if (unread().size() < magic.size() + sizeof version) return false;
    const auto found = value_at<std::uint32_t>(unread().substr(magic.size()));
    if (found == 0 || found > version) {
        throw InputError(fmt::format(
            "it has format version {}, and this pinscope reads up to {}: update pinscope", found, version));
    }
    read_ += magic.size() + sizeof version;
    return has_header_ = true;
}

std::optional<Chunk> ChunkReader::next() {
    if (!has_header_ && !take_header()) return std::nullopt;
    // A machine that lost power can leave zeros where the last writes should be: that is a cut, not damage.
    if (unread().size() < sizeof(ChunkHeader) || unread().find_first_not_of('\0') == std::string_view::npos) {
        return std::nullopt;
    }
    const auto damaged = [&](std::string_view cause) {
        return InputError(fmt::format("it is damaged at byte {}: {}", discarded_ + read_, cause));
    };
    const auto header = value_at<ChunkHeader>(unread());
    if (header.header_checksum != checksum(header)) throw damaged("a chunk's header fails its checksum");
    if (header.payload_size > largest_chunk.count ||
        header.stored_size > ZSTD_compressBound(header.payload_size)) {
        throw damaged(fmt::format("a chunk is larger than the limit of {}", format_bytes(largest_chunk)));
    }
    const auto stored = unread().substr(sizeof header, header.stored_size);
    if (stored.size() < header.stored_size) return std::nullopt;
    if (header.stored_checksum != checksum(stored)) throw damaged("a chunk fails its checksum");
    if (ZSTD_getFrameContentSize(stored.data(), stored.size()) != header.payload_size) {
        throw damaged("a chunk's size is not what its header says");
    }

    Chunk chunk{.tag = {header.tag.data(), header.tag.size()},
                .channel = header.channel,
                .payload = std::string(header.payload_size, '\0')};
    if (ZSTD_decompress(chunk.payload.data(), header.payload_size, stored.data(), stored.size()) !=
        header.payload_size) {
        throw damaged("a chunk does not unpack");
    }
    read_ += sizeof header + stored.size();
    return chunk;
}

}  // namespace pinscope::format
