#include "core/report/file_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace pinscope::report {
namespace {

std::string with_folders(const std::vector<std::string>& paths, std::size_t folders) {
    if (paths.empty()) return {};
    const std::string& path = paths.front();
    std::size_t slash = path.rfind('/');
    for (; folders > 0 && slash != std::string::npos && slash > 0; --folders)
        slash = path.rfind('/', slash - 1);
    return path.substr(slash + 1) + (paths.size() > 1 ? fmt::format(" +{}", paths.size() - 1) : "");
}

}  // namespace

std::string name_of_files(const std::vector<std::string>& paths) {
    return with_folders(paths, 0);
}

std::vector<std::string> distinct_names(const std::vector<std::vector<std::string>>& sets) {
    std::vector<std::string> names;
    std::map<std::string, int> times;
    for (const auto& paths : sets) {
        const auto is_shared = [&](std::size_t folders) {
            return std::ranges::any_of(sets, [&](const auto& other) {
                return with_folders(other, folders) == with_folders(paths, folders) &&
                       with_folders(other, std::string::npos) != with_folders(paths, std::string::npos);
            });
        };
        std::size_t folders = 0;
        while (is_shared(folders)) ++folders;
        std::string& name = names.emplace_back(with_folders(paths, folders));
        if (const int seen = ++times[name]; seen > 1 && !name.empty()) name += fmt::format(" ({})", seen);
    }
    return names;
}

std::string stem_of(std::string name) {
    for (const std::string_view ending :
         {".gz", ".pinscope", ".json", ".trace", ".pt", ".sqlite", ".nsys-rep", ".nvvp", ".pb", ".xplane"}) {
        const std::size_t end = std::min({name.rfind(" +"), name.rfind(" ("), name.size()});
        if (end > ending.size() && name.compare(end - ending.size(), ending.size(), ending) == 0)
            name.erase(end - ending.size(), ending.size());
    }
    return name;
}

}  // namespace pinscope::report
