#include "core/io/import/byte_source.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "core/base/text.hpp"
#include "core/base/units.hpp"

namespace pinscope::import {
namespace {

constexpr std::size_t sniffed_size = 4096;
constexpr std::size_t unpacked_piece = std::size_t{256} << 10U;

std::string at_least_a_start(const auto& next) {
    std::string start;
    for (std::string part; start.size() < sniffed_size && !(part = next()).empty();) start += part;
    return start;
}

}  // namespace

ByteSource::ByteSource(const std::filesystem::path& path, Progress progress)
    : file_(File::open(path)), progress_(std::move(progress)) {
    std::error_code problem;
    if (const auto size = std::filesystem::file_size(path, problem); !problem) size_ = size;
    start_ = at_least_a_start([&] { return next_raw(); });
    if (start_.starts_with("\x1F\x8B")) {
        inflater_ = std::make_unique<z_stream>();
        if (inflateInit2(inflater_.get(), MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
        packed_ = std::move(start_);
        inflater_->next_in = reinterpret_cast<Bytef*>(packed_.data());
        inflater_->avail_in = static_cast<uInt>(packed_.size());
        try {
            start_ = at_least_a_start([&] { return next_unpacked(); });
        } catch (...) {
            inflateEnd(inflater_.get());
            throw;
        }
    }
    // PowerShell's redirection saves text like this.
    if (start_.starts_with("\xFF\xFE") || start_.starts_with("\xFE\xFF")) {
        start_ = utf16_.emplace(start_.front() == '\xFE').decode(start_.substr(2));
    }
    start_ = without_byte_order_mark(start_);
}

ByteSource::~ByteSource() {
    if (inflater_) inflateEnd(inflater_.get());
}

std::string ByteSource::next_raw() {
    std::string part = file_.read_some();
    read_ += part.size();
    if (progress_) progress_(size_ > 0 ? static_cast<double>(read_) / static_cast<double>(size_) : 0);
    return part;
}

std::string ByteSource::next_unpacked() {
    z_stream& stream = *inflater_;
    std::string piece(unpacked_piece, '\0');
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = unpacked_piece;
    while (stream.avail_out == unpacked_piece) {
        if (stream.avail_in == 0) {
            packed_ = next_raw();
            stream.next_in = reinterpret_cast<Bytef*>(packed_.data());
            stream.avail_in = static_cast<uInt>(packed_.size());
        }
        // Another member may follow; anything else after the end is padding.
        if (is_at_member_end_ && (stream.avail_in == 0 || *stream.next_in != 0x1F)) break;
        if (std::exchange(is_at_member_end_, false)) inflateReset(&stream);
        const int result = inflate(&stream, Z_NO_FLUSH);
        if (result == Z_BUF_ERROR) break;
        if (result != Z_OK && result != Z_STREAM_END)
            throw InputError(fmt::format("its gzip data is damaged: {}",
                                         stream.msg != nullptr ? stream.msg : "no cause given"));
        is_at_member_end_ = result == Z_STREAM_END;
    }
    piece.resize(unpacked_piece - stream.avail_out);
    unpacked_ += piece.size();
    if (unpacked_ > std::min(largest_unpacked.count, (256_MiB).count + read_ * largest_packing_ratio)) {
        throw InputError(fmt::format("it unpacks to more than the limit of {}, or {} times its size",
                                     format_bytes(largest_unpacked), largest_packing_ratio));
    }
    return piece;
}

std::string ByteSource::next() {
    if (!std::exchange(has_given_start_, true) && !start_.empty()) return start_;
    while (true) {
        std::string part = inflater_ ? next_unpacked() : next_raw();
        if (!utf16_ || part.empty()) return part;
        if (std::string text = utf16_->decode(part); !text.empty()) return text;
    }
}

}  // namespace pinscope::import
