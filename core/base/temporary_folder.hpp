#pragma once

#include <cstdlib>
#include <filesystem>

#include "core/base/error.hpp"

namespace pinscope {

/// A private folder that goes, with all in it, when this does.
class TemporaryFolder {
public:
    explicit TemporaryFolder(const std::string& prefix = "pinscope") {
        std::error_code problem;
        std::string name = std::filesystem::temp_directory_path(problem) / (prefix + "-XXXXXX");
        if (problem) throw InputError("cannot use the temporary folder (see TMPDIR): " + problem.message());
        if (mkdtemp(name.data()) == nullptr)
            throw InputError("cannot make " + name + ": " + describe_errno(errno));
        path_ = name;
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code problem;
        std::filesystem::remove_all(path_, problem);
    }

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace pinscope
