#include "core/analysis/steps/work_pattern.hpp"

#include <bit>
#include <utility>

#include "core/analysis/near_search.hpp"

namespace pinscope::analysis {
namespace {

using Places = WorkPattern::Places;

constexpr std::size_t fewest_repeats = 3;
/// A loop that holds less of the work is not what the program is about.
constexpr double least_share = 1.0 / 3;
/// No model has more layers than this. A loop that goes round more often for one upload has steps of its own.
constexpr std::size_t most_layers = 128;

class Symbols {
public:
    explicit Symbols(const trace::Trace& trace) : trace_(&trace), of_text_(trace.texts.size() + 1) {}

    std::uint32_t of(const Task& work) {
        if (work.kind == Task::Kind::copy) {
            const trace::Copy& copy = trace_->copies[work.row];
            return number(
                copies_,
                std::tuple(trace_->site_of(copy.call), copy.direction, std::bit_width(copy.bytes.count)),
                copy.direction == trace::Direction::h2d);
        }
        // Each process has its own row for a kernel's name.
        const trace::TextId name = trace_->launches[work.row].name;
        auto& symbol = of_text_[name ? name.index : trace_->texts.size()];
        if (!symbol) symbol = number(kernels_, trace_->text(name), false);
        return *symbol;
    }

    std::vector<bool> is_upload;

private:
    std::uint32_t number(auto& known, const auto& key, bool uploads) {
        const auto [entry, is_new] = known.try_emplace(key, is_upload.size());
        if (is_new) is_upload.push_back(uploads);
        return entry->second;
    }

    const trace::Trace* trace_;
    std::vector<std::optional<std::uint32_t>> of_text_;
    std::map<std::string_view, std::uint32_t> kernels_;
    std::map<std::tuple<trace::Id<trace::Site>, trace::Direction, std::uint64_t>, std::uint32_t> copies_;
};

/// The shortest and the longest of the distances, within half as much again of each other, that cover most.
std::pair<std::uint32_t, std::uint32_t> usual_distances(const Places& places) {
    std::map<std::uint32_t, std::uint64_t> covered;
    for (std::size_t at = 1; at < places.size(); ++at) covered[places[at] - places[at - 1]] += 1;
    std::pair<std::uint32_t, std::uint32_t> best;
    std::uint64_t most = 0;
    std::uint64_t sum = 0;
    std::uint64_t count = 0;
    auto low = covered.begin();
    for (const auto& [distance, times] : covered) {
        sum += distance * times;
        count += times;
        for (; low->first * 3ULL < distance * 2ULL; ++low) {
            sum -= low->first * low->second;
            count -= low->second;
        }
        if (sum > most && count + 1 >= fewest_repeats && 2 * count >= places.size() - 1)
            std::tie(best, most) = std::pair(std::pair(low->first, distance), sum);
    }
    return best;
}

struct Recurring {
    const Places* places = nullptr;
    double share = 0;
    bool is_upload = false;

    [[nodiscard]] std::size_t count() const { return places->size(); }
};

/// Loops nest: layers in a step, and steps between checkpoints. The step is the loop in which most things
/// happen just once, and the outer of two that are level.
std::size_t likeliest_count(std::span<const Recurring> by_count) {
    std::pair<std::ptrdiff_t, std::ptrdiff_t> most_votes;
    std::size_t best = 0;
    for (const Recurring& each : by_count) {
        const auto votes_within = [&](std::size_t reach) {
            return std::ranges::upper_bound(by_count, each.count() + reach, {}, &Recurring::count) -
                   std::ranges::lower_bound(by_count, each.count() - reach, {}, &Recurring::count);
        };
        const auto votes =
            std::pair(votes_within(std::max<std::size_t>(each.count() / 10, 1)), votes_within(0));
        if (votes > most_votes) std::tie(best, most_votes) = std::pair(each.count(), votes);
    }
    return best;
}

}  // namespace

WorkPattern::WorkPattern(const trace::Trace& trace, const DependencyGraph& graph,
                         const ThreadGroups& threads) {
    const auto is_led = [&](trace::Id<trace::Call> id) {
        const trace::Call* call = trace.calls.find(id);
        return call != nullptr && !call->is_outside && threads.is_leading[call->thread.index];
    };
    // A side stream may run far ahead of the step that the GPU is at, or far behind.
    std::vector<std::uint64_t> kernels(trace.streams.size());
    std::vector<std::uint64_t> most_kernels(trace.processes.size());
    for (const trace::Launch& launch : trace.launches) {
        if (!is_led(launch.call)) continue;
        std::uint64_t& most = most_kernels[trace.streams[launch.stream].process.index];
        most = std::max(most, ++kernels[launch.stream.index]);
    }

    items_.reserve(trace.copies.size() + trace.launches.size());
    Symbols symbols(trace);
    Nanos done = Nanos::min();
    for (const Task& task : graph.tasks) {
        if ((task.kind != Task::Kind::kernel && task.kind != Task::Kind::copy) || !is_led(task.call))
            continue;
        const auto stream = stream_of(trace, task);
        if (2 * kernels[stream.index] >= most_kernels[trace.streams[stream].process.index])
            done = std::max(done, task.span.end);
        if (items_.empty() || items_.back().call != task.call)
            items_.push_back(
                {trace.calls[task.call].span.start, done, device_time_, task.call, symbols.of(task)});
        else
            is_graph_[items_.back().symbol] = true;
        is_graph_.resize(symbols.is_upload.size());
        items_.back().done = done;
        device_time_ += task.span.duration();
    }
    is_upload_ = std::move(symbols.is_upload);
}

std::uint32_t WorkPattern::place_of(Nanos time) const {
    return static_cast<std::uint32_t>(
        search_near(items_, last_found_, [&](const Item& it) { return it.issued < time; }) - items_.begin());
}

double WorkPattern::regular_share(const Places& places) const {
    const auto [shortest, longest] = usual_distances(places);
    if (longest == 0) return 0;
    const auto time_before = [&](std::uint32_t place) {
        return as_double(place < items_.size() ? items_[place].device_time_before : device_time_);
    };
    double share = 0;
    double rounds = 0;
    for (std::size_t at = 1; at < places.size(); ++at) {
        const std::uint32_t distance = places[at] - places[at - 1];
        if (distance < shortest || distance > longest) continue;
        const double of_count = distance / static_cast<double>(items_.size());
        const double time = time_before(places[at]) - time_before(places[at - 1]);
        share += (of_count + (device_time_ > Nanos::zero() ? time / as_double(device_time_) : of_count)) / 2;
        ++rounds;
    }
    // The last round has no place after it.
    return std::min(share + share / rounds, 1.0);
}

Places WorkPattern::anchor() const {
    std::vector<Places> places(is_upload_.size());
    for (std::uint32_t at = 0; at < items_.size(); ++at) places[items_[at].symbol].push_back(at);
    std::vector<Recurring> recurring;
    std::size_t uploads = 0;
    for (std::size_t symbol = 0; symbol < places.size(); ++symbol) {
        if (is_upload_[symbol]) uploads += places[symbol].size();
        if (places[symbol].size() >= fewest_repeats)
            recurring.push_back({&places[symbol], regular_share(places[symbol]), is_upload_[symbol]});
    }
    if (recurring.empty()) return {};
    const double least =
        std::max(least_share, 0.6 * std::ranges::max(recurring, {}, &Recurring::share).share);
    std::erase_if(recurring, [&](const Recurring& it) { return it.share < least; });
    // Where input comes regularly, a step has some.
    if (std::ranges::any_of(recurring, &Recurring::is_upload)) {
        std::erase_if(recurring, [&](const Recurring& it) {
            return 2 * it.count() > 3 * uploads && it.count() <= most_layers * uploads;
        });
    }
    if (recurring.empty()) return {};
    // A graph is several things that happen once.
    for (std::size_t at = recurring.size(); at-- > 0;) {
        if (const Recurring it = recurring[at]; is_graph_[items_[it.places->front()].symbol])
            recurring.insert(recurring.end(), 3, it);
    }
    std::ranges::stable_sort(recurring, {}, &Recurring::count);
    const auto chosen =
        std::ranges::equal_range(recurring, likeliest_count(recurring), {}, &Recurring::count);
    return *std::ranges::min(chosen, {}, [](const Recurring& it) { return it.places->front(); }).places;
}

std::uint32_t WorkPattern::shared_before(std::uint32_t one, std::uint32_t other, std::uint32_t most) const {
    std::uint32_t shared = 0;
    most = std::min({most, one, other});
    while (shared < most && items_[one - shared - 1].symbol == items_[other - shared - 1].symbol) ++shared;
    return shared;
}

std::uint32_t WorkPattern::end_of_last_step(const Places& starts) const {
    std::vector<bool> is_usual(is_upload_.size());
    std::uint32_t longest = 0;
    for (std::size_t step = starts.size() / 4; step + 1 < starts.size(); ++step) {
        longest = std::max(longest, starts[step + 1] - starts[step]);
        for (std::uint32_t at = starts[step]; at < starts[step + 1]; ++at) is_usual[items_[at].symbol] = true;
    }
    std::uint32_t end = starts.back() + 1;
    while (end < items_.size() && end - starts.back() < longest && is_usual[items_[end].symbol]) ++end;
    return end;
}

std::uint32_t WorkPattern::count_recurring(std::uint32_t first, std::uint32_t middle,
                                           std::uint32_t end) const {
    std::vector<bool> recurs(is_upload_.size());
    for (std::uint32_t at = middle; at < end; ++at) recurs[items_[at].symbol] = true;
    return static_cast<std::uint32_t>(std::count_if(items_.begin() + first, items_.begin() + middle,
                                                    [&](const Item& it) { return recurs[it.symbol]; }));
}

Places WorkPattern::step_bounds() const {
    Places starts = anchor();
    if (starts.empty()) return starts;
    // Start-up and teardown may use the same kernel, or make the same copy, out of turn.
    const std::uint32_t usual = usual_distances(starts).first;
    while (2 * (starts.back() - starts[starts.size() - 2]) < usual) starts.pop_back();
    starts.erase(starts.begin(), std::ranges::adjacent_find(
                                     starts, [&](auto one, auto next) { return 2 * (next - one) >= usual; }));

    // The anchor lies anywhere in its step. The step begins where the first one stops being like the second.
    const std::uint32_t offset =
        shared_before(starts[0], starts[1], std::min(starts[1] - starts[0], usual) - 1);
    std::uint32_t earliest = 0;
    for (std::uint32_t& start : starts) start -= std::min(offset, start - std::exchange(earliest, start + 1));
    const std::uint32_t end = end_of_last_step(starts);
    const std::uint32_t rest = end - starts.back();
    if (4 * rest >= 3 * usual) {
        starts.push_back(end);
        return starts;
    }

    // The first step was unlike the others, or no step at all, and so the last seems cut short. Then steps
    // end as that does.
    const std::uint32_t first = starts[0];
    for (std::size_t at = 0; at + 1 < starts.size(); ++at)
        starts[at] = std::min(starts[at] + rest, starts[at + 1]);
    starts.back() = end;
    if (starts[0] >= usual && 2 * count_recurring(starts[0] - usual, starts[0], starts[1]) > usual + rest) {
        starts.insert(starts.begin(), starts[0] - usual);
    } else if (2 * rest >= usual) {
        starts.insert(starts.begin(), first);
    }
    return starts;
}

}  // namespace pinscope::analysis
