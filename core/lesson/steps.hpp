#pragma once

#include "core/lesson/results.hpp"
#include "core/report/outline.hpp"

// A lesson's steps as things to read. All throw InputError, naming the line of lesson.md.
namespace pinscope::lesson {

/// What can be guessed at a step.
std::vector<std::string> choices_of(const Lesson& lesson, const Step& step);

/// Without its choices. From the run on, it needs results. The last step also says how the guess turned out.
/// With no language, its code is shown in both.
report::Outline outline_of(const Lesson& lesson, std::size_t step, const Results* results,
                           std::optional<std::size_t> guess, std::optional<Language> language = std::nullopt);

/// The point of the lab that a step is about; none if the lesson measures nothing there.
std::optional<lab::Case> point_of(const Lesson& lesson, std::size_t step, const Results& results);

/// Every step, with its choices.
report::Outline handout(const Lesson& lesson, const Results& results,
                        std::optional<std::size_t> guess = std::nullopt);

}  // namespace pinscope::lesson
