#include "core/io/import/byte_source.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include "core/base/units.hpp"

namespace pinscope::import {
namespace {

constexpr unsigned piece_size = 128U << 10U;

}  // namespace

ByteSource::ByteSource(File file, Progress progress)
    : file_(nullptr, gzclose), progress_(std::move(progress)), size_(file.size()) {
    file_.reset(gzdopen(file.release(), "rb"));
    if (!file_) throw std::bad_alloc();
    gzbuffer(file_.get(), piece_size / 2);
    start_ = next_unpacked();
    start_ = std::string(without_byte_order_mark(text_.emplace(start_).pass(start_)));
}

bool ByteSource::is_packed() const {
    return gzdirect(file_.get()) == 0;
}

std::string ByteSource::next_unpacked() {
    std::string piece(piece_size, '\0');
    const int count = gzread(file_.get(), piece.data(), piece_size);
    int problem = Z_OK;
    const std::string_view cause = gzerror(file_.get(), &problem);
    if (count < 0) {
        // zlib puts its own name for the file first.
        throw InputError(fmt::format("{}{}", problem == Z_ERRNO ? "" : "its gzip data is damaged: ",
                                     cause.substr(cause.find(' ') + 1)));
    }
    was_cut_ = was_cut_ || problem == Z_BUF_ERROR;
    piece.resize(static_cast<std::size_t>(count));

    unpacked_ += piece.size();
    const bool exceeds_ratio = size_ > 0 && unpacked_ > (256_MiB).count + size_ * largest_packing_ratio;
    if (is_packed() && (exceeds_ratio || unpacked_ > largest_unpacked.count)) {
        throw InputError(fmt::format("it unpacks to more than the limit of {}, or {} times its size",
                                     format_bytes(largest_unpacked), largest_packing_ratio));
    }
    report_progress();
    return piece;
}

void ByteSource::report_progress() const {
    if (progress_)
        progress_(size_ > 0 ? static_cast<double>(gzoffset(file_.get())) / static_cast<double>(size_) : 0);
}

std::string ByteSource::next() {
    return std::exchange(has_given_start_, true) ? text_->pass(next_unpacked()) : start_;
}

}  // namespace pinscope::import
