#include "core/lesson/steps.hpp"

#include <fmt/format.h>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"
#include "core/report/lab_pictures.hpp"
#include "core/report/recording_tables.hpp"

namespace pinscope::lesson {
namespace {

using report::Outline;
using report::Tone;

std::pair<std::string_view, std::string_view> halves(std::string_view text) {
    const auto colon = text.find(':');
    if (colon == std::string_view::npos) throw InputError("a : is missing");
    return {trim(text.substr(0, colon)), trim(text.substr(colon + 1))};
}

/// The parts that run from a comment "show: PART" to the next empty line, each moved to the left edge.
std::string shown_code(const std::filesystem::path& program, std::string_view part) {
    const std::string source = as_plain_text(read_file(program));
    std::string code;
    constexpr auto outside = std::string_view::npos;
    std::size_t indent = outside;
    for (const auto line : split(source, '\n')) {
        if (line.ends_with(fmt::format(" show: {}", part))) {
            indent = line.find_first_not_of(' ');
            code += code.empty() ? "" : "\n";
        } else if (trim(line).empty() || line.find_first_not_of(' ') < indent || contains(line, " show: ")) {
            indent = outside;
        } else {
            code.append(line.substr(indent)) += '\n';
        }
    }
    return code.substr(0, code.find_last_not_of('\n') + 1);
}

class StepWriter {
public:
    StepWriter(const Lesson& lesson, const Results* results, std::optional<Language> language)
        : lesson_(&lesson), results_(results), language_(language) {}

    void add(const Item& item) {
        const std::string& name = item.directive;
        if (name.empty()) outline.say(filled(item.text));
        if (name == "lead") outline.say(filled(item.text), Tone::lead);
        if (name == "if" || name == "else") add_branch(item);
        if (name == "code") add_code();
        if (name == "run") add_provenance();
        if (name == "output") add_output(program(item.text).output);
        if (name == "table") add_table(program(item.text).output);
        if (name == "transfers")
            outline.table("", report::transfer_table(program(item.text).recording.totals));
        if (name == "bars") outline.blocks.emplace_back(report::Bars{.title = filled(item.text)});
        if (name == "bar") add_bar(item.text);
        if (name == "sweep") add_sweep(item.text);
        if (name == "path") add_path(item.text);
        if (name == "break-even") outline.chart(report::break_even_chart(largest_points(item.text)));
        if (name == "ptx") add_ptx(item.text);
    }

    Outline outline;
    std::optional<lab::Case> point;  ///< The last that a data path showed.

private:
    [[nodiscard]] const Values& values() const {
        static const Values none;
        return results_ != nullptr ? results_->values : none;
    }
    [[nodiscard]] std::string filled(std::string_view text) const { return fill_in(text, values()); }

    [[nodiscard]] const Results& results() const {
        if (results_ == nullptr) throw InputError("this needs results, and comes before the step with @run");
        return *results_;
    }

    [[nodiscard]] const Results::Program& program(std::string_view variant) const {
        const auto found = results().programs.find(variant);
        if (results().programs.empty())
            throw InputError("the lesson has no program.py or program.cu that has run");
        if (found == results().programs.end())
            throw InputError(fmt::format("no program ran as '{}': name wrong or right", variant));
        return found->second;
    }

    [[nodiscard]] std::string label_of(std::string_view variant) const {
        if (!lesson_->boosts) return std::string(variant);
        return variant == "right" ? "boosted" : "plain";
    }

    // Every branch is filled in, so that a mistake in one shows on any machine.
    void add_branch(const Item& item) {
        const auto [condition, text] = halves(item.text);
        const std::string sentence = filled(text.starts_with('!') ? trim(text.substr(1)) : text);
        const bool applies = condition.empty() || holds(condition, values());
        if (item.directive == "if") has_branched_ = false;
        if (applies && !std::exchange(has_branched_, true))
            outline.say(sentence, text.starts_with('!') ? Tone::lead : Tone::plain);
    }

    void add_output(const std::string& output) {
        outline.code(output.substr(0, output.find_last_not_of('\n') + 1));
    }

    void add_provenance() {
        outline.say(results().provenance, results().is_live ? Tone::aside : Tone::warning);
        for (const auto& note : results().lab.notes) {
            if (lesson_->lab) outline.say(note, Tone::warning);
        }
    }

    void add_code() {
        if (const auto kernels = lesson_->file("kernels.cu"); !kernels.empty()) {
            outline.heading("kernels.cu", 3);
            outline.code(std::string(trim(as_plain_text(read_file(kernels)))));
        }
        for (const Language language : {Language::pycuda, Language::cpp}) {
            const auto path = lesson_->program(language);
            if (path.empty() || (language_ && lesson_->language_for(*language_) != language)) continue;
            outline.heading(language == Language::cpp ? "C++" : "PyCUDA", 3);
            outline.code(shown_code(path, "both"));
            Outline::SideBySide both{{{{label_of("wrong"), shown_code(path, "wrong")},
                                       {label_of("right"), shown_code(path, "right")}}}};
            if (lesson_->boosts) {
                const std::string command = language == Language::cpp ? "./program" : "python3 program.py";
                both.sides[0].code += (both.sides[0].code.empty() ? "" : "\n\n") + command;
                both.sides[1].code +=
                    (both.sides[1].code.empty() ? "" : "\n\n") + ("pinscope boost -- " + command);
            }
            outline.blocks.emplace_back(std::move(both));
        }
    }

    /// From the lines that have | between cells. The first is the heading.
    void add_table(std::string_view output) {
        report::Table table;
        for (const auto line : split(output, '\n')) {
            if (!contains(line, " | ")) continue;
            std::vector<std::string> cells;
            for (const auto cell : split(line, '|')) cells.emplace_back(trim(cell));
            if (table.columns.empty()) {
                for (auto& cell : cells)
                    table.columns.push_back({std::move(cell), report::Table::Align::left});
            } else {
                table.rows.emplace_back(std::move(cells)).resize(table.columns.size());
            }
        }
        outline.table("", std::move(table));
    }

    void add_bar(std::string_view text) {
        auto* bars = outline.blocks.empty() ? nullptr : std::get_if<report::Bars>(&outline.blocks.back());
        if (bars == nullptr) throw InputError("@bar must follow @bars");
        const auto [label, expression] = halves(text);
        const Value value = evaluate(expression, values());
        report::Bars::Bar& bar = bars->bars.emplace_back(
            report::Bars::Bar{filled(label), value.number.value_or(0), value.shown()});
        for (const auto kind :
             {trace::HostKind::pageable, trace::HostKind::pinned, trace::HostKind::mapped}) {
            if (contains(label, trace::name(kind))) bar.kind = kind;
        }
    }

    /// "KERNEL", or "KERNEL: MODES".
    [[nodiscard]] std::vector<analysis::LabRow> points(std::string_view text) const {
        const auto [kernel, modes] =
            contains(text, ":") ? halves(text) : std::pair(text, std::string_view("all"));
        auto rows = analysis::rows_of(results().lab.rows, kernel);
        std::erase_if(rows, [wanted = lab::parse_modes(modes)](const auto& row) {
            return std::ranges::count(wanted, row.point.asked.mode) == 0;
        });
        if (rows.empty()) throw InputError(fmt::format("the lab: line does not measure '{}'", text));
        return rows;
    }

    [[nodiscard]] std::vector<analysis::LabRow> largest_points(std::string_view text) const {
        const auto rows = points(text);
        return analysis::rows_of(rows, rows.back().point.asked.kernel, rows.back().point.asked.size);
    }

    void add_sweep(const std::string& text) {
        outline.chart(report::sweep_chart(points(text), results().lab.start.machine.link));
    }

    /// Of the lab's points, or of "wrong", "right" or both.
    void add_path(std::string_view text) {
        const auto words = split(text, ' ');
        if (std::ranges::count(variants, words.front()) == 0) {
            const auto named = largest_points(text);
            const auto racers = report::racers_among(named);
            if (contains(text, ":") && racers.size() < named.size())
                throw InputError("three modes at most can race: give the others a @path of their own");
            point = racers.back().point.asked;
            return outline.path(report::race_of(racers, report::Remark::what_it_is));
        }
        report::PathPicture picture{.title = "The data path, from the program's trace"};
        for (const auto variant : words) {
            if (!variant.empty())
                picture.lanes.push_back(
                    {label_of(variant), analysis::path_of(*program(variant).recording.subject)});
        }
        outline.path(std::move(picture));
    }

    void add_ptx(std::string_view names) {
        const auto listed = split(names, ' ');
        if (listed.size() != 2) throw InputError("name two kernels of kernels.cu");
        Outline::SideBySide both;
        std::ranges::transform(listed, both.sides.begin(), [&](std::string_view name) {
            const auto facts = std::ranges::find(results().lab.compiled, name, &lab::KernelFacts::name);
            if (facts == results().lab.compiled.end())
                throw InputError(fmt::format("kernels.cu has no kernel '{}'", name));
            return Outline::SideBySide::Side{facts->summary(), facts->ptx};
        });
        outline.blocks.emplace_back(std::move(both));
    }

    const Lesson* lesson_;
    const Results* results_;
    std::optional<Language> language_;
    bool has_branched_ = false;
};

void at_line_of(const Lesson& lesson, const Item& item, const auto& work) {
    try {
        work();
    } catch (const InputError& error) {
        lesson.fail(item.line, error.what());
    }
}

void judge_guess(Outline& outline, const Lesson& lesson, const Results& results,
                 std::optional<std::size_t> guess) {
    const auto asking =
        std::ranges::find_if(lesson.steps, [](const Step& step) { return step.has("choice"); });
    if (asking == lesson.steps.end()) return;
    std::vector<std::string> borne_out;
    std::size_t number = 0;
    bool was_right = false;
    for (const Item& item : asking->items) {
        if (item.directive != "choice") continue;
        at_line_of(lesson, item, [&] {
            const auto [condition, text] = halves(item.text);
            if (!holds(condition, results.values)) return;
            borne_out.push_back(fmt::format("{} ({})", number + 1, text));
            was_right = was_right || guess == number;
        });
        ++number;
    }
    const std::string outcome = borne_out.empty()
                                    ? "This run bears out none of the guesses."
                                    : "This run bears out guess " + join(borne_out, " and ") + '.';
    const std::string yours =
        was_right ? " That was yours." : fmt::format(" Yours was {}.", guess.value_or(0) + 1);
    outline.say(outcome + (guess ? yours : ""), Tone::warning);
}

}  // namespace

std::vector<std::string> choices_of(const Lesson& lesson, const Step& step) {
    std::vector<std::string> choices;
    for (const Item& item : step.items) {
        if (item.directive == "choice")
            at_line_of(lesson, item, [&] {
                choices.push_back(fmt::format("{}. {}", choices.size() + 1, halves(item.text).second));
            });
    }
    return choices;
}

Outline outline_of(const Lesson& lesson, std::size_t step, const Results* results,
                   std::optional<std::size_t> guess, std::optional<Language> language) {
    StepWriter writer(lesson, step >= lesson.run_step() ? results : nullptr, language);
    writer.outline.title = lesson.question;
    writer.outline.heading(lesson.steps.at(step).title);
    for (const Item& item : lesson.steps[step].items) at_line_of(lesson, item, [&] { writer.add(item); });
    if (step + 1 == lesson.steps.size() && results != nullptr)
        judge_guess(writer.outline, lesson, *results, guess);
    return std::move(writer.outline);
}

std::optional<lab::Case> point_of(const Lesson& lesson, std::size_t step, const Results& results) {
    StepWriter writer(lesson, &results, std::nullopt);
    for (std::size_t at = lesson.run_step(); at < lesson.steps.size() && (at <= step || !writer.point);
         ++at) {
        for (const Item& item : lesson.steps[at].items) {
            if (item.directive == "path") at_line_of(lesson, item, [&] { writer.add(item); });
        }
    }
    if (writer.point || results.lab.rows.empty()) return writer.point;
    return results.lab.rows.back().point.asked;
}

Outline handout(const Lesson& lesson, const Results& results, std::optional<std::size_t> guess) {
    Outline whole{.title = lesson.question, .file_stem = lesson.name + "-handout"};
    for (std::size_t step = 0; step < lesson.steps.size(); ++step) {
        std::ranges::move(outline_of(lesson, step, &results, guess).blocks, std::back_inserter(whole.blocks));
        for (auto& choice : choices_of(lesson, lesson.steps[step])) whole.say(std::move(choice));
    }
    return whole;
}

}  // namespace pinscope::lesson
