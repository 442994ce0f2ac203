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

enum class Language : std::uint8_t { cpp, pycuda };

/// Each program takes one of these as its argument.
inline constexpr std::array<const char*, 2> variants{"wrong", "right"};

struct Lesson {
    std::string name;
    std::filesystem::path folder;
    std::string question{};
    int order = 1000;
    bool measures_link = false;
    bool boosts = false;  ///< Its right program runs under boost.
    std::optional<lab::Plan> lab{};
    std::vector<Step> steps{};

    /// Empty if the folder lacks it.
    [[nodiscard]] std::filesystem::path file(std::string_view file_name) const;
    [[nodiscard]] std::filesystem::path program(Language language) const {
        return file(language == Language::cpp ? "program.cu" : "program.py");
    }
    /// The one that is wanted, unless it has a program only in the other.
    [[nodiscard]] Language language_for(Language wanted) const {
        const Language other = wanted == Language::cpp ? Language::pycuda : Language::cpp;
        return program(wanted).empty() && !program(other).empty() ? other : wanted;
    }
    /// The step from which on results are needed; past the end if none are.
    [[nodiscard]] std::size_t run_step() const;
    /// "lesson.md:12: " and the cause.
    [[noreturn]] void fail(int line, std::string_view cause) const;
};

/// Throws InputError, naming the line.
Lesson load(const std::filesystem::path& folder);

}  // namespace pinscope::lesson
