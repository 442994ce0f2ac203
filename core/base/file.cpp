#include "core/base/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "core/base/error.hpp"
#include "core/base/thread_id.hpp"

namespace pinscope {
namespace {

[[noreturn]] void fail(std::string_view action, const std::string& name, int number = errno) {
    throw InputError("cannot " + std::string(action) + " " + name + ": " + describe_errno(number));
}

}  // namespace

File& File::operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(name_, other.name_);
    return *this;
}

File::~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

File File::open(const std::filesystem::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) fail("open", path.native());
    File file(descriptor, path);
    if (std::error_code problem; std::filesystem::is_directory(path, problem))
        fail("open", path.native(), EISDIR);
    return file;
}

File File::create(const std::filesystem::path& path) {
    const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) fail("write", path.native());
    return {descriptor, path};
}

File File::in_memory(std::string_view content) {
    File file(memfd_create("pinscope", MFD_CLOEXEC), "a file in memory");
    file.write(content);
    ::lseek(file.descriptor(), 0, SEEK_SET);
    return file;
}

std::string File::read_some() const {
    std::string data(std::size_t{64} << 10U, '\0');
    ssize_t count = 0;
    while ((count = ::read(descriptor_, data.data(), data.size())) < 0) {
        if (errno != EINTR) fail("read", name_);
    }
    data.resize(static_cast<std::size_t>(count));
    return data;
}

void File::write(std::string_view data) const {
    while (!data.empty()) {
        const ssize_t count = ::write(descriptor_, data.data(), data.size());
        if (count < 0 && errno != EINTR) fail("write", name_);
        if (count > 0) data.remove_prefix(static_cast<std::size_t>(count));
    }
}

std::uint64_t File::size() const {
    struct stat status{};
    const bool is_regular = ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
    return is_regular ? static_cast<std::uint64_t>(status.st_size) : 0;
}

Pipe Pipe::open() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail("open", "a pipe");
    return {.reader = {ends[0], "a pipe"}, .writer = {ends[1], "a pipe"}};
}

std::string File::read_rest() const {
    std::string content;
    for (std::string part = read_some(); !part.empty(); part = read_some()) content += part;
    return content;
}

std::string read_file(const std::filesystem::path& path) {
    return File::open(path).read_rest();
}

std::optional<std::string> try_read_file(const std::filesystem::path& path) {
    try {
        return read_file(path);
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
    std::error_code problem;
    const auto status = std::filesystem::status(path, problem);
    const bool existed = std::filesystem::exists(status);
    if (existed && !std::filesystem::is_regular_file(status)) {
        File::create(path).write(content);
        return;
    }
    const auto target = existed ? std::filesystem::canonical(path) : path;
    const auto scratch = target.parent_path() / (".pinscope-" + std::to_string(thread_id()) + ".part");
    const File file(::open(scratch.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path);
    if (!file) fail("write", path.native());
    try {
        file.write(content);
        if (existed) std::filesystem::permissions(scratch, status.permissions(), problem);
        if (::fsync(file.descriptor()) != 0 || ::rename(scratch.c_str(), target.c_str()) != 0) {
            fail("write", path.native());
        }
    } catch (const InputError&) {
        std::filesystem::remove(scratch, problem);
        throw;
    }
}

}  // namespace pinscope
