#include "core/advice/choice.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/advice/data_flow.hpp"
#include "core/advice/frames.hpp"
#include "core/base/text.hpp"

namespace pinscope::advice {
namespace {

using Kind = Condition::Kind;

/// How well a condition shows that a library is at work. A frame counts for more the further out it is.
using Strength = std::size_t;
constexpr Strength general = 0;
constexpr Strength hinted = 1;
constexpr Strength outermost = std::numeric_limits<Strength>::max();

std::optional<Strength> if_true(bool holds, Strength strength) {
    return holds ? std::optional(strength) : std::nullopt;
}

class Matcher {
public:
    Matcher(const trace::Code& code, const Situation& situation) : code_(&code), situation_(&situation) {}

    /// None if they do not hold.
    [[nodiscard]] std::optional<Strength> strength_of(const Conditions& conditions) const {
        Strength strongest = general;
        for (const auto& clause : conditions) {
            std::optional<Strength> best;
            for (const Condition& condition : clause) {
                const auto found = strength_of(condition);
                best = std::max(best, condition.is_negated ? if_true(!found, general) : found);
            }
            if (!best) return std::nullopt;
            strongest = std::max(strongest, *best);
        }
        return strongest;
    }

private:
    [[nodiscard]] std::optional<Strength> strength_of(const Condition& condition) const {
        const std::string& pattern = condition.pattern;
        const auto fits = [&](std::string_view text) { return matches_pattern(text, pattern); };
        switch (condition.kind) {
            case Kind::fact: return if_true(situation_->facts.contains(condition.fact), general);
            case Kind::topic: return if_true(situation_->topic == pattern, general);
            case Kind::call: return if_true(fits(situation_->call), general);
            case Kind::through:
            case Kind::often: return if_true(on_a_stack(condition).has_value(), general);
            case Kind::inside:
            case Kind::stack: return on_a_stack(condition);
            case Kind::fed_by: return if_true(is_fed_by(pattern), hinted);
            case Kind::line: return if_true(has_line(pattern), hinted);
            case Kind::range: return if_true(std::ranges::any_of(situation_->ranges, fits), hinted);
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Strength> on_a_stack(const Condition& condition) const {
        std::optional<Strength> best;
        const bool is_inside = condition.kind == Kind::inside || condition.kind == Kind::through;
        for (const auto id : condition.kind == Kind::often ? situation_->often : situation_->stacks) {
            const trace::Stack& stack = code_->stacks[id];
            const auto frames = is_inside ? frames_inside(*code_, stack) : std::span(stack.frames);
            for (std::size_t depth = 0; depth < frames.size(); ++depth) {
                if (matches_frame(code_->frames[frames[depth]], condition.pattern))
                    best = std::max(best, std::optional(outermost - (stack.frames.size() - depth)));
            }
        }
        return best;
    }

    /// The site, and the user's Python lines that led to it: a helper may be given what it copies.
    [[nodiscard]] std::vector<const trace::Frame*> users_lines() const {
        std::vector<const trace::Frame*> lines;
        for (const auto id : situation_->stacks) {
            for (const auto frame : code_->stacks[id].frames) {
                const trace::Frame& line = code_->frames[frame];
                if (line.owner == trace::Owner::user && line.is_python()) lines.push_back(&line);
            }
        }
        return lines;
    }

    [[nodiscard]] bool has_line(const std::string& pattern) const {
        return std::ranges::any_of(users_lines(), [&](const trace::Frame* frame) {
            return std::ranges::any_of(lines_that_feed(*code_, *frame), [&](const auto& line) {
                return matches_pattern(trim(line.second), pattern);
            });
        });
    }

    /// The user's lines that were seen to call such a frame, in any call or sample.
    [[nodiscard]] std::set<const trace::Frame*> callers_of(const std::string& pattern) const {
        std::vector<bool> is_wanted;
        for (const trace::Frame& frame : code_->frames) is_wanted.push_back(matches_frame(frame, pattern));
        std::set<const trace::Frame*> callers;
        for (const trace::Stack& stack : code_->stacks) {
            const auto wanted =
                std::ranges::find_if(stack.frames, [&](auto it) { return is_wanted[it.index]; });
            const auto caller = std::find_if(wanted, stack.frames.end(), [&](auto it) {
                return code_->frames[it].owner == trace::Owner::user;
            });
            if (caller != stack.frames.end()) callers.insert(&code_->frames[*caller]);
        }
        return callers;
    }

    [[nodiscard]] bool is_fed_by(const std::string& pattern) const {
        const auto callers = callers_of(pattern);
        return std::ranges::any_of(users_lines(), [&](const trace::Frame* frame) {
            const auto feeding = lines_that_feed(*code_, *frame);
            return std::ranges::any_of(callers, [&](const trace::Frame* caller) {
                // With no text to go by, an earlier line of the same function is the best sign that there is.
                return caller->file == frame->file && caller->function == frame->function &&
                       caller->line < frame->line && (feeding.empty() || feeding.contains(caller->line));
            });
        });
    }

    const trace::Code* code_;
    const Situation* situation_;
};

std::string words_for(const Piece& piece, const Matcher& matcher) {
    std::vector<std::string> parts;
    for (const auto& [when, text] : piece.words) {
        if (matcher.strength_of(when)) parts.push_back(text);
    }
    return join(parts, " ");
}

}  // namespace

std::string Fix::id() const {
    return library->file.substr(0, library->file.rfind("_advice")) + '/' + piece->name;
}

std::vector<Fix> choose(const trace::Code& code, const Situation& situation, std::span<const Library> known) {
    const Matcher matcher(code, situation);
    std::vector<Fix> chosen;
    Strength chosen_strength = general;
    for (const Library& library : known) {
        // Where the host works, there may be no framework on its stack.
        if (library.framework != situation.framework && situation.topic != idle_topic) continue;
        std::vector<Fix> fitting;
        Strength strongest = general;
        for (const Piece& piece : library.pieces) {
            if (std::ranges::count(piece.topics, situation.topic) == 0) continue;
            const auto strength = matcher.strength_of(piece.when);
            if (!strength) continue;
            fitting.push_back({&library, &piece, words_for(piece, matcher), *strength > general});
            strongest = std::max(strongest, *strength);
        }
        if (strongest > general) std::erase_if(fitting, [](const Fix& it) { return !it.knows_the_library; });
        if (!fitting.empty() && (chosen.empty() || strongest > chosen_strength))
            std::tie(chosen, chosen_strength) = std::pair(std::move(fitting), strongest);
    }
    return chosen;
}

}  // namespace pinscope::advice
