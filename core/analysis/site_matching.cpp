#include "core/analysis/site_matching.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

using Words = std::set<std::string>;

/// Identifiers and numbers, up to a comment.
void add_words(std::string_view line, Words& words) {
    line = line.substr(0, std::min(line.find('#'), line.find("// ")));
    std::string word;
    for (const char letter : std::string(line) + ' ') {
        if (is_word_character(letter)) {
            word += letter;
        } else if (!word.empty()) {
            words.insert(word);
            word.clear();
        }
    }
}

double likeness(const Words& one, const Words& other) {
    const auto shared = static_cast<double>(
        std::ranges::count_if(one, [&](const std::string& word) { return other.contains(word); }));
    return shared == 0 ? 0 : shared / (static_cast<double>(one.size() + other.size()) - shared);
}

struct Signature {
    const trace::Site* site;
    std::string file_name;
    Words own{};
    Words round{};
};

std::vector<Signature> signatures_of(const trace::Code& code) {
    std::vector<Signature> all;
    for (const auto& site : code.sites) {
        Signature& signature = all.emplace_back(Signature{&site, site.file.substr(site.file.rfind('/') + 1)});
        add_words(code.source_at(site), signature.own);
        for (const int step : {-2, -1, 1, 2}) {
            add_words(
                code.source_at({.file = site.file, .line = site.line + static_cast<std::uint32_t>(step)}),
                signature.round);
        }
    }
    return all;
}

/// Zero if they cannot be one line.
double score(const Signature& one, const Signature& other) {
    const bool same_file = one.file_name == other.file_name;
    const bool same_function = one.site->function == other.site->function;
    const double distance =
        std::abs(static_cast<double>(one.site->line) - static_cast<double>(other.site->line));
    const double nearness = 0.1 / (1 + distance);
    if (one.own.empty() || other.own.empty()) return same_file && same_function ? 1 + nearness : 0;
    const double own = likeness(one.own, other.own);
    const double round = likeness(one.round, other.round);
    const bool is_plausible = same_file ? own >= 0.5 || (same_function && own + round >= 0.7)
                                        : own == 1 || (own >= 0.3 && round >= 0.5);
    return is_plausible ? 3 * own + round + (same_file ? 1 : 0) + (same_function ? 0.5 : 0) + nearness : 0;
}

std::string joined(const Words& words) {
    return join({words.begin(), words.end()}, " ");
}

/// All that is known of a site but its line's number.
std::string content_of(const Signature& it) {
    return join({it.file_name, it.site->function, joined(it.own), joined(it.round)}, "\n");
}

/// Scoring every pair would take the square of the sites. A site is scored only against those that share a
/// trait with it, and of these the nearest.
class NearSites {
public:
    void add(const Signature& site, std::uint32_t row) {
        for (const std::string& trait : traits_of(site)) by_trait_[trait].emplace(site.site->line, row);
        for (const std::string& word : site.own) by_trait_[word].emplace(site.site->line, row);
    }

    [[nodiscard]] std::set<std::uint32_t> candidates_for(const Signature& site) const {
        constexpr std::size_t rarest_words = 3;
        std::multimap<std::size_t, std::string> by_rarity;
        for (const std::string& word : site.own) {
            if (const auto found = by_trait_.find(word); found != by_trait_.end())
                by_rarity.emplace(found->second.size(), word);
        }
        auto traits = traits_of(site);
        for (const auto& [count, word] : by_rarity | std::views::take(rarest_words)) traits.push_back(word);
        std::set<std::uint32_t> rows;
        for (const std::string& trait : traits) add_nearest(trait, site.site->line, rows);
        return rows;
    }

private:
    static std::vector<std::string> traits_of(const Signature& site) {
        std::vector<std::string> traits{content_of(site),
                                        "in " + site.file_name + '\n' + site.site->function};
        if (!site.own.empty())
            traits.insert(traits.end(), {"is " + joined(site.own), "by " + joined(site.round)});
        return traits;
    }

    void add_nearest(const std::string& trait, std::uint32_t line, std::set<std::uint32_t>& rows) const {
        constexpr int each_side = 8;
        const auto found = by_trait_.find(trait);
        if (found == by_trait_.end()) return;
        const auto& by_line = found->second;
        auto below = by_line.lower_bound(line);
        auto above = below;
        for (int step = 0; step < each_side; ++step) {
            if (above != by_line.end()) rows.insert(above++->second);
            if (below != by_line.begin()) rows.insert((--below)->second);
        }
    }

    std::map<std::string, std::multimap<std::uint32_t, std::uint32_t>> by_trait_;
};

class Matching {
public:
    Matching(const trace::Code& before, const trace::Code& after)
        : matches(before.sites.size()),
          earlier_(signatures_of(before)),
          later_(signatures_of(after)),
          is_taken_(later_.size()) {}

    /// Of sites with an equal key, the first with the first, by line.
    void pair_in_order(const auto& key_of) {
        std::map<std::string, std::multimap<std::uint32_t, std::uint32_t>> open;
        for (std::uint32_t row = 0; row < later_.size(); ++row) {
            if (!is_taken_[row]) open[key_of(later_[row])].emplace(later_[row].site->line, row);
        }
        std::vector<std::uint32_t> rows(earlier_.size());
        std::iota(rows.begin(), rows.end(), 0);
        std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return earlier_[row].site->line; });
        for (const std::uint32_t row : rows) {
            if (matches[row]) continue;
            if (auto& alike = open[key_of(earlier_[row])]; !alike.empty())
                pair(row, alike.extract(alike.begin()).mapped());
        }
    }

    void pair_by_score() {
        NearSites near;
        for (std::uint32_t row = 0; row < later_.size(); ++row) {
            if (!is_taken_[row]) near.add(later_[row], row);
        }
        std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> pairs;
        for (std::uint32_t one = 0; one < earlier_.size(); ++one) {
            if (matches[one]) continue;
            for (const std::uint32_t other : near.candidates_for(earlier_[one])) {
                if (const double points = score(earlier_[one], later_[other]); points > 0)
                    pairs.emplace_back(points, one, other);
            }
        }
        std::ranges::sort(pairs, std::greater());
        for (const auto& [points, one, other] : pairs) {
            if (!matches[one] && !is_taken_[other]) pair(one, other);
        }
    }

    std::vector<trace::Id<trace::Site>> matches;

private:
    void pair(std::uint32_t one, std::uint32_t other) {
        matches[one] = {other};
        is_taken_[other] = true;
    }

    std::vector<Signature> earlier_;
    std::vector<Signature> later_;
    std::vector<bool> is_taken_;
};

}  // namespace

std::vector<trace::Id<trace::Site>> match_sites(const trace::Code& before, const trace::Code& after) {
    Matching matching(before, after);
    const auto place = [](const Signature& it) {
        return content_of(it) + '\n' + std::to_string(it.site->line);
    };
    matching.pair_in_order([&](const Signature& it) { return place(it) + it.site->file; });
    matching.pair_in_order(place);
    matching.pair_by_score();
    // What is left of many like sites that have all moved far.
    matching.pair_in_order(content_of);
    return std::move(matching.matches);
}

}  // namespace pinscope::analysis
