#include "core/base/cuda_folders.hpp"

#include <cstdlib>

namespace pinscope {

std::vector<std::string> toolkit_paths(const std::vector<std::string>& names) {
    std::vector<std::string> paths = names;
    for (const char* root : std::initializer_list<const char*>{
             std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), std::getenv("CONDA_PREFIX"),
             "/usr/local/cuda", PINSCOPE_CUDA_ROOT}) {
        if (root == nullptr || *root == '\0') continue;
        for (const char* folder : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"}) {
            for (const auto& name : names) paths.push_back(std::string(root).append(folder).append(name));
        }
    }
    return paths;
}

}  // namespace pinscope
