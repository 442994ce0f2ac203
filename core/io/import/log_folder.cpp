#include "core/io/import/log_folder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace pinscope::import {
namespace {

namespace fs = std::filesystem;

/// In order of name; none for what is no folder.
std::vector<fs::path> entries_of(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code problem;
    for (fs::directory_iterator it(folder, problem); !problem && it != fs::directory_iterator();
         it.increment(problem))
        entries.push_back(it->path());
    std::ranges::sort(entries);
    return entries;
}

/// A host's JSON is made from its .xplane.pb, and holds less.
std::vector<fs::path> profiles_in(const fs::path& run) {
    const auto entries = entries_of(run);
    std::vector<fs::path> profiles;
    for (const fs::path& entry : entries) {
        constexpr std::string_view json = ".trace.json.gz";
        const std::string& name = entry.native();
        const bool is_only_json =
            name.ends_with(json) && !name.ends_with(".pt.trace.json.gz") &&
            !std::ranges::binary_search(entries,
                                        fs::path(name.substr(0, name.size() - json.size()) + ".xplane.pb"));
        if (is_only_json || name.ends_with(".xplane.pb")) profiles.push_back(entry);
    }
    return profiles;
}

std::vector<fs::path> profiles_under(const fs::path& folder) {
    if (auto own = profiles_in(folder); !own.empty()) return own;
    // Keras logs to a folder of its own inside the one that it is given.
    for (const char* inner : {"plugins/profile", "train/plugins/profile"}) {
        auto runs = entries_of(folder / inner);
        std::erase_if(runs, [](const fs::path& run) { return profiles_in(run).empty(); });
        if (runs.size() == 1) return profiles_in(runs.front());
        // Runs are named by their date.
        if (!runs.empty())
            throw InputError(fmt::format("{} holds {} profiles: open one, such as the latest, {}",
                                         folder.string(), runs.size(), runs.back().string()));
    }
    return {};
}

}  // namespace

std::vector<fs::path> with_log_folders_opened(const std::vector<fs::path>& paths) {
    std::vector<fs::path> files;
    for (const fs::path& path : paths) {
        const auto profiles = path != "-" ? profiles_under(path) : std::vector<fs::path>();
        if (profiles.empty()) files.push_back(path);
        files.insert(files.end(), profiles.begin(), profiles.end());
    }
    return files;
}

}  // namespace pinscope::import
