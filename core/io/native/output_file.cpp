#include "core/io/native/output_file.hpp"

#include "core/base/error.hpp"

namespace pinscope::format {
namespace {

bool is_there(const std::filesystem::path& path) {
    std::error_code problem;
    return std::filesystem::exists(std::filesystem::symlink_status(path, problem));
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path, bool may_replace)
    : path_(std::move(path)),
      existed_(is_there(path_)),
      file_(File::create(path_, may_replace ? File::IfExists::keep : File::IfExists::refuse)) {}

OutputFile::~OutputFile() {
    std::error_code problem;
    if (!has_begun_ && !existed_) std::filesystem::remove(path_, problem);
}

void OutputFile::append(const Chunk& chunk) {
    if (problem_) return;
    try {
        if (!std::exchange(has_begun_, true)) {
            std::error_code not_a_regular_file;
            std::filesystem::resize_file(path_, 0, not_a_regular_file);
            file_.write(file_header());
        }
        file_.write(encode(chunk));
    } catch (const Error& error) {
        problem_ = error.what();
    }
}

}  // namespace pinscope::format
