#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pinscope {

/// Owns a file descriptor. Failures throw InputError and name the file.
class File {
public:
    File() = default;
    File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
    File(File&& other) noexcept
        : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}
    File& operator=(File&& other) noexcept;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    static File open(const std::filesystem::path& path);
    /// A file that exists is opened as it is, and not emptied.
    static File create(const std::filesystem::path& path);

    /// With no name, and ready to be read from its start: for the input of a child.
    static File in_memory(std::string_view content);

    /// Waits for at least one byte; empty at the end of the file.
    [[nodiscard]] std::string read_some() const;
    [[nodiscard]] std::string read_rest() const;
    void write(std::string_view data) const;

    /// 0 for anything but a regular file.
    [[nodiscard]] std::uint64_t size() const;

    /// The caller now owns the descriptor.
    int release() { return std::exchange(descriptor_, -1); }
    [[nodiscard]] int descriptor() const { return descriptor_; }
    explicit operator bool() const { return descriptor_ >= 0; }

private:
    int descriptor_ = -1;
    std::string name_;
};

struct Pipe {
    File reader;
    File writer;
    static Pipe open();
};

std::string read_file(const std::filesystem::path& path);

/// For the files of /proc and /sys, which may be absent.
std::optional<std::string> try_read_file(const std::filesystem::path& path);

/// Writes beside the target and renames, so that a failure leaves an earlier file whole.
void replace_file(const std::filesystem::path& path, std::string_view content);

}  // namespace pinscope
