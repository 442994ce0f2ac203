#include "core/lesson/library.hpp"

#include <map>

#include "core/base/install_paths.hpp"
#include "core/base/names.hpp"

namespace pinscope::lesson {
namespace {

namespace fs = std::filesystem;

bool holds_a_lesson(const fs::path& folder) {
    std::error_code problem;
    return fs::exists(folder / "lesson.md", problem);
}

std::map<std::string, fs::path> lesson_folders() {
    std::vector<fs::path> places{data_path("lessons"),
                                 user_folder("XDG_DATA_HOME", ".local/share") / "lessons"};
    const char* listed = std::getenv("PINSCOPE_LESSONS");
    for (const auto place : split(listed != nullptr ? listed : "", ':')) places.emplace_back(place);
    std::map<std::string, fs::path> folders;
    for (const auto& place : places) {
        std::error_code problem;
        if (!place.empty() && holds_a_lesson(place))
            folders[fs::canonical(place, problem).filename()] = place;
        for (const auto& entry : fs::directory_iterator(place, problem)) {
            if (holds_a_lesson(entry)) folders[entry.path().filename()] = entry;
        }
    }
    return folders;
}

}  // namespace

Library library() {
    Library all;
    for (const auto& [name, folder] : lesson_folders()) {
        try {
            all.lessons.push_back(load(folder));
        } catch (const InputError& error) {
            all.problems.emplace_back(error.what());
        }
    }
    std::ranges::stable_sort(all.lessons, {}, &Lesson::order);
    return all;
}

bool is_bundled(const Lesson& lesson) {
    std::error_code problem;
    return fs::equivalent(lesson.folder.parent_path(), data_path("lessons"), problem);
}

Lesson find(const std::string& name_or_folder) {
    const auto folders = lesson_folders();
    if (const auto known = folders.find(name_or_folder); known != folders.end()) return load(known->second);
    if (fs::path(name_or_folder).filename() == "lesson.md")
        return load(fs::absolute(name_or_folder).parent_path());
    if (holds_a_lesson(name_or_folder) || contains(name_or_folder, "/")) return load(name_or_folder);
    const Library all = library();
    return find_by_name(all.lessons, name_or_folder, "lesson");
}

}  // namespace pinscope::lesson
