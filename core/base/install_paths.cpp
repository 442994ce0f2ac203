#include "core/base/install_paths.hpp"

namespace pinscope {
namespace {

/// The nearest folder above the program that holds share/pinscope.
std::filesystem::path prefix() {
    std::error_code problem;
    const auto program_folder = std::filesystem::read_symlink("/proc/self/exe", problem).parent_path();
    for (auto folder = program_folder; folder.has_relative_path(); folder = folder.parent_path()) {
        if (std::filesystem::is_directory(folder / "share/pinscope", problem)) return folder;
    }
    return program_folder.parent_path();
}

}  // namespace

std::filesystem::path helper_path(std::string_view name) {
    return prefix() / "libexec/pinscope" / name;
}

std::filesystem::path user_folder(const char* variable, std::string_view in_home) {
    if (const char* chosen = std::getenv(variable); chosen != nullptr && *chosen != '\0')
        return std::filesystem::path(chosen) / "pinscope";
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? std::filesystem::path(home) / in_home / "pinscope" : "";
}

std::filesystem::path data_path(std::string_view name) {
    return prefix() / "share/pinscope" / name;
}

}  // namespace pinscope
