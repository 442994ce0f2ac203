#pragma once

#include <filesystem>

#include "core/model/lab/plan.hpp"

// A lesson as its folder describes it: see docs/lessons.md.
namespace pinscope::lesson {

/// A paragraph, or a line that starts with @.
struct Item {
    std::string directive;  ///< Empty for a paragraph.
    std::string text;
    int line = 0;
};

struct Step {
    std::string title;
    std::vector<Item> items{};

    [[nodiscard]] bool has(std::string_view directive) const {
        return std::ranges::count(items, directive, &Item::directive) > 0;
    }
};

/// Each program takes one of these as its argument.
inline constexpr std::array<const char*, 2> variants{"wrong", "right"};

struct Lesson {
    std::string name;
    std::filesystem::path folder;
    std::string question{};
    int order = 1000;
    bool measures_link = false;
    std::optional<lab::Plan> lab{};
    std::vector<Step> steps{};

    /// Empty if the folder lacks it.
    [[nodiscard]] std::filesystem::path file(std::string_view file_name) const;
    /// The step from which on results are needed; past the end if none are.
    [[nodiscard]] std::size_t run_step() const;
    /// "lesson.md:12: " and the cause.
    [[noreturn]] void fail(int line, std::string_view cause) const;
};

/// Throws InputError, naming the line.
Lesson load(const std::filesystem::path& folder);

}  // namespace pinscope::lesson
