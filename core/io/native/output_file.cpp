#include "core/io/native/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/io/native/overwriting.hpp"

namespace pinscope::format {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const fs::path& path, const std::string& cause = describe_errno(errno)) {
    throw InputError(fmt::format("cannot write {}: {}", path.string(), cause));
}

}  // namespace

OutputFile::OutputFile(fs::path path, const Options& options)
    : path_(std::move(path)), should_give_up_(options.should_give_up) {
    if (path_ == "-")
        throw InputError(
            "a .pinscope file cannot go to standard output, which has other text: name a file or a named "
            "pipe");
    require_overwritable(path_, Output::pinscope_file, options.inputs);
    open();
    lock();
    // Only with the lock in hand is an empty file, as mktemp makes, known to be no one's.
    if (file_.size() > 0 && !options.may_replace)
        throw NameTaken(path_.string() + " exists already: choose another name, or replace it with --force");
    if (is_regular_ && (is_at("/proc/self/fd/1") || is_at("/proc/self/fd/2")))
        throw InputError(path_.string() +
                         " takes standard output or standard error too: choose another name");
}

OutputFile::~OutputFile() {
    std::error_code problem;
    if (written_ == 0 && was_created_ && is_at(path_)) fs::remove(path_, problem);
}

void OutputFile::open() {
    int descriptor = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    was_created_ = descriptor >= 0;
    if (descriptor < 0 && errno == EEXIST)
        descriptor = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    struct stat status{};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) fail_to_write(path_);
    file_ = {descriptor, path_};
    identity_ = {status.st_dev, status.st_ino};
    is_regular_ = S_ISREG(status.st_mode);
    if (S_ISFIFO(status.st_mode)) fcntl(descriptor, F_SETFL, O_NONBLOCK);
}

// A file system with no locks fails in another way, and is written all the same. Any number may write to
// /dev/null.
void OutputFile::lock() const {
    std::error_code problem;
    if (fs::is_character_file(path_, problem)) return;
    if ((flock(file_.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) || !is_at(path_))
        throw NameTaken(path_.string() + " is being written by another pinscope: choose another name");
}

bool OutputFile::is_at(const fs::path& path) const {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 && std::pair(status.st_dev, status.st_ino) == identity_;
}

void OutputFile::reopen() {
    const int descriptor = ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0) fail_to_write(path_);
    file_ = {descriptor, path_};
    if (!is_at(path_) || file_.size() != written_) fail_to_write(path_, "another program has replaced it");
    lock();
}

// The lock binds only other pinscopes.
void OutputFile::require_unchanged() const {
    if (is_regular_ && written_ > 0 && file_.size() != written_)
        fail_to_write(path_, "another program has changed it");
}

void OutputFile::write(std::string_view data) {
    constexpr int patience_ms = 500;
    while (!data.empty()) {
        const ssize_t count = ::write(file_.descriptor(), data.data(), data.size());
        if (count >= 0) {
            data.remove_prefix(static_cast<std::size_t>(count));
            written_ += static_cast<std::size_t>(count);
        } else if (errno == EAGAIN) {
            pollfd writable{.fd = file_.descriptor(), .events = POLLOUT};
            if (poll(&writable, 1, patience_ms) == 0 && should_give_up_ && should_give_up_())
                fail_to_write(path_, "its reader takes nothing");
        } else if (errno != EINTR) {
            fail_to_write(path_);
        }
    }
}

void OutputFile::append(const Chunk& chunk) {
    if (problem_) return;
    try {
        if (!file_) reopen();
        require_unchanged();
        if (written_ == 0) {
            if (is_regular_ && ftruncate(file_.descriptor(), 0) != 0) fail_to_write(path_);
            write(file_header());
        }
        write(encode(chunk));
    } catch (const Error& error) {
        problem_ = error.what();
        file_ = {};
    }
}

// A network file system may report a failed write only now.
void OutputFile::close_descriptor() {
    if (::close(file_.release()) != 0 && errno != EINTR) fail_to_write(path_);
}

void OutputFile::park() {
    if (file_ && is_regular_ && is_at(path_)) close();
}

void OutputFile::close() {
    if (!file_) return;
    try {
        require_unchanged();
        if (is_regular_ && !is_at(path_)) rescue();
        close_descriptor();
    } catch (const Error& error) {
        problem_ = error.what();
        file_ = {};
    }
}

// A program that clears its output folder takes the file with it, but the open descriptor still holds the
// data.
void OutputFile::rescue() {
    const fs::path held = fmt::format("/proc/self/fd/{}", file_.descriptor());
    std::error_code problem;
    if (const fs::path moved = fs::read_symlink(held, problem); is_at(moved)) {
        path_ = moved;
        return;
    }
    const auto spare = fmt::format("{}-{}", getpid(), path_.filename().string());
    for (const fs::path& place : {path_, fs::temp_directory_path(problem) / spare}) {
        if (!fs::copy_file(held, place, problem)) continue;
        path_ = place;
        return;
    }
    fail_to_write(path_, "it was removed while it was being written");
}

}  // namespace pinscope::format
