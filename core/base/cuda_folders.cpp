#include "core/base/cuda_folders.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/base/install_paths.hpp"
#include "core/base/text.hpp"

namespace pinscope {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::vector<fs::path> package_folders() {
    // `pip install --target` puts packages beside bin and share.
    std::vector<fs::path> folders{install_prefix()};
    std::vector<fs::path> prefixes{install_prefix(), variable("VIRTUAL_ENV"), variable("CONDA_PREFIX"),
                                   fs::path(variable("HOME")) / ".local"};
    const std::string programs = variable("PATH");
    for (const auto folder : split(programs, ':')) prefixes.push_back(fs::path(folder).parent_path());
    for (const fs::path& prefix : prefixes) {
        if (!prefix.is_absolute()) continue;
        std::error_code problem;
        for (const auto& python : fs::directory_iterator(prefix / "lib", problem)) {
            if (!python.path().filename().native().starts_with("python3")) continue;
            for (const char* name : {"site-packages", "dist-packages"}) {
                if (std::ranges::count(folders, python.path() / name) == 0)
                    folders.push_back(python.path() / name);
            }
        }
    }
    return folders;
}

}  // namespace

std::vector<std::string> wheel_paths(const fs::path& packages, const std::string& name) {
    std::vector<std::string> paths;
    // CUDA 13's wheels share one folder, and CUDA 12's have one each.
    for (const char* wheel : {"cu13", "cuda_cupti", "cuda_nvrtc"}) {
        const fs::path path = packages / "nvidia" / wheel / "lib" / name;
        if (std::error_code problem; fs::exists(path, problem)) paths.push_back(path);
    }
    return paths;
}

std::vector<std::string> toolkit_paths(const std::vector<std::string>& names) {
    std::vector<std::string> paths = names;
    for (const std::string& root : {variable("CUDA_HOME"), variable("CUDA_PATH"), variable("CONDA_PREFIX"),
                                    std::string("/usr/local/cuda"), std::string(PINSCOPE_CUDA_ROOT)}) {
        if (root.empty()) continue;
        for (const char* folder : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"}) {
            for (const auto& name : names) paths.push_back(std::string(root).append(folder).append(name));
        }
    }
    for (const fs::path& packages : package_folders()) {
        for (const auto& name : names)
            std::ranges::move(wheel_paths(packages, name), std::back_inserter(paths));
    }
    return paths;
}

}  // namespace pinscope
