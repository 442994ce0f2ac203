#include "core/base/install_paths.hpp"

#include <dlfcn.h>
#include <link.h>

namespace pinscope {
namespace {

/// The program or the library that this code is in.
std::filesystem::path own_file() {
    Dl_info unused{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&own_file), &unused, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
    std::error_code problem;
    return module != nullptr && *module->l_name != '\0'
               ? module->l_name
               : std::filesystem::read_symlink("/proc/self/exe", problem);
}

}  // namespace

std::filesystem::path install_prefix() {
    std::error_code problem;
    const auto own_folder = own_file().parent_path();
    for (auto folder = own_folder; folder.has_relative_path(); folder = folder.parent_path()) {
        if (std::filesystem::is_directory(folder / "share/pinscope", problem)) return folder;
    }
    return own_folder.parent_path();
}

std::filesystem::path helper_path(std::string_view name) {
    return install_prefix() / "libexec/pinscope" / name;
}

std::filesystem::path user_folder(const char* variable, std::string_view in_home) {
    if (const char* chosen = std::getenv(variable); chosen != nullptr && *chosen != '\0')
        return std::filesystem::path(chosen) / "pinscope";
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? std::filesystem::path(home) / in_home / "pinscope" : "";
}

std::filesystem::path data_path(std::string_view name) {
    return install_prefix() / "share/pinscope" / name;
}

}  // namespace pinscope
