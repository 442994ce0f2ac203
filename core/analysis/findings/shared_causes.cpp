#include "core/analysis/findings/shared_causes.hpp"

namespace pinscope::analysis {
namespace {

/// Whether a line uploads, as a rule, what a loader has just given: with no launch since.
bool uploads_batches(const FindingContext& context, const CopyGroup& line) {
    const auto follows_loader = [&](std::uint32_t row) {
        const trace::Copy& copy = context.trace.copies[row];
        const CopyFacts& facts = context.subject.copies[row];
        const auto& launches = context.subject.work[facts.process.index].launch_times;
        const auto next = std::ranges::lower_bound(launches, facts.held.start);
        return copy.direction == trace::Direction::h2d && next != launches.begin() &&
               std::ranges::any_of(context.schedule.activity.within(context.trace.calls[copy.call].thread,
                                                                    {*(next - 1), facts.held.start}),
                                   &Activity::is_in_loader);
    };
    return line.rows.size() >= fewest_in_a_loop &&
           2 * std::ranges::count_if(line.rows, follows_loader) > std::ssize(line.rows);
}

bool is_within_steps(const FindingContext& context, std::uint32_t row) {
    const auto& steps = context.schedule.steps;
    const Nanos time = context.subject.copies[row].held.start;
    return steps && steps->all.front().issued.start <= time && time < steps->all.back().issued.end;
}

/// A line that copies in every step may also move a model in at the start, or out at the end. That is another
/// fix.
void keep_to_the_steps(const FindingContext& context, CopyGroup& line) {
    CopyGroup inside{.site = line.site};
    std::ranges::copy_if(line.rows, std::back_inserter(inside.rows),
                         [&](std::uint32_t row) { return is_within_steps(context, row); });
    if (inside.rows.size() < line.rows.size() &&
        context.sums(inside).bytes > context.sums(line).bytes * 9 / 10)
        line = std::move(inside);
}

bool has_steps(const FindingContext& context, const CopyGroup& line) {
    return std::ranges::any_of(line.rows, [&](std::uint32_t row) { return is_within_steps(context, row); });
}

/// The file of the library's Python that makes a line's copies; empty if the line makes them itself.
std::string_view copying_file(const FindingContext& context, const CopyGroup& line) {
    const trace::Code& code = context.trace.code;
    const auto* stack = code.stacks.find(context.subject.copies[line.rows.back()].stack);
    if (stack == nullptr) return {};
    const auto frame =
        std::ranges::find_if(stack->frames, [&](auto id) { return code.frames[id].is_python(); });
    if (frame == stack->frames.end() || code.frames[*frame].owner == trace::Owner::user) return {};
    return code.frames[*frame].file;
}

/// Libraries' temporaries may come to lie at one address, and each library has a fix of its own.
bool may_share_a_fix(const FindingContext& context, const CopyGroup& first, const CopyGroup& later) {
    return copying_file(context, first) == copying_file(context, later) ||
           (!has_steps(context, first) && has_steps(context, later) &&
            usage_of(context.subject, later.rows).repeats_source);
}

/// For each line, the first line to copy most of its memory, which may be itself.
std::vector<std::size_t> first_users_of(const FindingContext& context, const std::vector<CopyGroup>& lines) {
    std::map<std::tuple<trace::Id<trace::Process>, trace::Address, Bytes>, std::size_t> first_users;
    std::vector<std::size_t> leaders;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        std::map<std::size_t, Bytes> by_first_user;
        for (const std::uint32_t row : lines[at].rows) {
            const CopyFacts& facts = context.subject.copies[row];
            const Bytes bytes = context.trace.copies[row].bytes;
            by_first_user[facts.host_address == 0
                              ? at
                              : first_users.try_emplace({facts.process, facts.host_address, bytes}, at)
                                    .first->second] += bytes;
        }
        const std::size_t first = most_usual(by_first_user);
        leaders.push_back(first == at || !may_share_a_fix(context, lines[first], lines[at]) ? at
                                                                                            : leaders[first]);
    }
    return leaders;
}

SharedCause join_lines(const FindingContext& context, SharedCause::Kind kind,
                       const std::vector<CopyGroup>& lines) {
    const bool any_has_steps =
        std::ranges::any_of(lines, [&](const CopyGroup& line) { return has_steps(context, line); });
    SharedCause cause;
    for (const CopyGroup& line : lines) {
        // A second loop is as much the fault as the one in which the steps were found.
        const bool is_aside = any_has_steps && !has_steps(context, line) &&
                              !usage_of(context.subject, line.rows).repeats_source;
        std::ranges::copy(line.rows, std::back_inserter(is_aside ? cause.outside_steps : cause.copies.rows));
        if (!is_aside) cause.lines.push_back(line.site);
    }
    std::ranges::sort(cause.copies.rows);
    cause.copies.site = context.main_site(cause.copies.rows);
    if (cause.lines.size() > 1) cause.kind = kind;
    return cause;
}

}  // namespace

std::vector<SharedCause> shared_causes(const FindingContext& context, const std::vector<CopyGroup>& lines) {
    const auto leaders = first_users_of(context, lines);
    std::map<std::size_t, std::vector<CopyGroup>> by_leader;
    std::vector<CopyGroup> of_batches;
    for (std::size_t at = 0; at < lines.size(); ++at) {
        CopyGroup line = lines[at];
        keep_to_the_steps(context, line);
        (uploads_batches(context, line) ? of_batches : by_leader[leaders[at]]).push_back(std::move(line));
    }
    std::vector<SharedCause> causes;
    if (!of_batches.empty()) causes.push_back(join_lines(context, SharedCause::Kind::same_batch, of_batches));
    for (const auto& [leader, joined] : by_leader)
        causes.push_back(join_lines(context, SharedCause::Kind::same_memory, joined));
    return causes;
}

}  // namespace pinscope::analysis
