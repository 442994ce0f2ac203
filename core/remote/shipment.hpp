#pragma once

#include <filesystem>
#include <map>

#include "core/base/file.hpp"

namespace pinscope::remote {

/// The parts of this pinscope that another machine needs, with the libraries that they load. They are those
/// of the installation in PINSCOPE_REMOTE_PREFIX, if it is set.
class Shipment {
public:
    /// Throws GpuError if they lack the tracer.
    Shipment();

    /// The version, and a hash that tells two builds of it apart.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] std::size_t file_count() const { return files_.size(); }
    /// As `uname -m` gives it.
    [[nodiscard]] const std::string& processor() const { return processor_; }
    /// The oldest that runs all of it, such as "2.28".
    [[nodiscard]] const std::string& glibc() const { return glibc_; }

    /// A gzipped tar file. Throws InputError.
    [[nodiscard]] std::string packed() const;

private:
    void add_libraries(const std::filesystem::path& program);
    void note_needs(std::string& content);

    std::map<std::filesystem::path, std::filesystem::path> files_;  ///< By their place under the prefix.
    std::string name_;
    std::string processor_;
    std::string glibc_ = "2";
};

}  // namespace pinscope::remote
