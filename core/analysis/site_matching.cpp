#include "core/analysis/site_matching.hpp"

#include <algorithm>
#include <ranges>
#include <span>
#include <unordered_map>

#include "core/base/text.hpp"

namespace pinscope::analysis {
namespace {

/// Stands for a text, so that each is built and hashed once. Equal texts have equal traits, in both programs.
using Trait = trace::Id<std::string>;

class Traits {
public:
    Trait of(const std::string& text) {
        return by_text_.try_emplace(text, Trait{static_cast<std::uint32_t>(by_text_.size())}).first->second;
    }

private:
    std::unordered_map<std::string, Trait> by_text_;
};

/// In order, and each once.
using Words = std::vector<std::string_view>;

void sort_and_keep_one_of_each(auto& values) {
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
}

/// The identifiers and numbers, up to a comment, of the lines that lie so far from the site.
Words words_at(const trace::Code& code, trace::Site site, std::initializer_list<int> distances) {
    Words words;
    const std::uint32_t own_line = site.line;
    for (const int distance : distances) {
        site.line = own_line + static_cast<std::uint32_t>(distance);
        std::string_view line = code.source_at(site);
        line = line.substr(0, std::min(line.find('#'), line.find("// ")));
        while (!line.empty()) {
            const std::string_view word(line.begin(), std::ranges::find_if_not(line, is_word_character));
            if (!word.empty()) words.push_back(word);
            line.remove_prefix(std::max<std::size_t>(word.size(), 1));
        }
    }
    sort_and_keep_one_of_each(words);
    return words;
}

double likeness(const Words& one, const Words& other) {
    const auto shared = static_cast<double>(std::ranges::count_if(
        one, [&](std::string_view word) { return std::ranges::binary_search(other, word); }));
    return shared == 0 ? 0 : shared / (static_cast<double>(one.size() + other.size()) - shared);
}

struct Signature {
    std::uint32_t line = 0;
    Words own;
    Words round;
    Trait path;
    Trait file_name;
    Trait function;
    Trait content{};               ///< All that is known of the site but its folder and its line's number.
    std::vector<Trait> phrases{};  ///< Its function in its file; with source, all its words and all round it.
    std::vector<Trait> keywords{};  ///< Each of its own words.
};

Signature signature_of(const trace::Code& code, const trace::Site& site, Traits& traits) {
    const std::string file_name(base_name(site.file));
    Signature it{.line = site.line,
                 .own = words_at(code, site, {0}),
                 .round = words_at(code, site, {-2, -1, 1, 2}),
                 .path = traits.of(site.file),
                 .file_name = traits.of("file " + file_name),
                 .function = traits.of("function " + site.function)};
    const std::string place = "in " + file_name + '\n' + site.function;
    const std::string own = "is " + join({it.own.begin(), it.own.end()}, " ");
    const std::string round = "by " + join({it.round.begin(), it.round.end()}, " ");
    it.content = traits.of(place + '\n' + own + '\n' + round);
    it.phrases = {traits.of(place)};
    if (!it.own.empty()) it.phrases.insert(it.phrases.end(), {traits.of(own), traits.of(round)});
    for (const std::string_view word : it.own) it.keywords.push_back(traits.of(std::string(word)));
    return it;
}

/// Zero if they cannot be one line.
double score(const Signature& one, const Signature& other) {
    const bool same_file = one.file_name == other.file_name;
    const bool same_function = one.function == other.function;
    const double distance = std::abs(static_cast<double>(one.line) - static_cast<double>(other.line));
    const double nearness = 0.1 / (1 + distance);
    if (one.own.empty() || other.own.empty()) return same_file && same_function ? 1 + nearness : 0;
    const double own = likeness(one.own, other.own);
    const double round = likeness(one.round, other.round);
    const bool is_plausible = same_file ? own >= 0.5 || (same_function && own + round >= 0.7)
                                        : own == 1 || (own >= 0.3 && round >= 0.5);
    return is_plausible ? 3 * own + round + (same_file ? 1 : 0) + (same_function ? 0.5 : 0) + nearness : 0;
}

/// Scoring every pair would take the square of the sites. A site is scored only against those that share a
/// trait with it, and of these the nearest.
class NearSites {
public:
    NearSites(std::span<const Signature> sites, std::span<const std::uint32_t> rows) {
        for (const std::uint32_t row : rows) {
            const Signature& site = sites[row];
            entries_.push_back({site.content, site.line, row});
            for (const Trait trait : site.phrases) entries_.push_back({trait, site.line, row});
            for (const Trait trait : site.keywords) entries_.push_back({trait, site.line, row});
        }
        std::ranges::sort(entries_);
    }

    [[nodiscard]] std::vector<std::uint32_t> candidates_for(const Signature& site) const {
        constexpr std::size_t rarest_words = 3;
        std::vector<Entries> by_rarity;
        for (const Trait word : site.keywords) {
            if (const Entries users = having(word); !users.empty()) by_rarity.push_back(users);
        }
        std::ranges::stable_sort(by_rarity, {}, &Entries::size);
        std::vector<std::uint32_t> rows;
        add_nearest(having(site.content), site.line, rows);
        for (const Trait phrase : site.phrases) add_nearest(having(phrase), site.line, rows);
        for (const Entries users : by_rarity | std::views::take(rarest_words))
            add_nearest(users, site.line, rows);
        sort_and_keep_one_of_each(rows);
        return rows;
    }

private:
    struct Entry {
        Trait trait;
        std::uint32_t line = 0;
        std::uint32_t row = 0;

        auto operator<=>(const Entry&) const = default;
    };
    using Entries = std::span<const Entry>;

    [[nodiscard]] Entries having(Trait trait) const {
        return std::ranges::equal_range(entries_, trait, {}, &Entry::trait);
    }

    static void add_nearest(Entries by_line, std::uint32_t line, std::vector<std::uint32_t>& rows) {
        constexpr std::ptrdiff_t each_side = 8;
        const auto at = std::ranges::lower_bound(by_line, line, {}, &Entry::line);
        std::ranges::transform(std::ranges::prev(at, each_side, by_line.begin()),
                               std::ranges::next(at, each_side, by_line.end()), std::back_inserter(rows),
                               &Entry::row);
    }

    std::vector<Entry> entries_;
};

/// One program's sites.
struct Side {
    Side(const trace::Code& code, Traits& traits) : is_paired(code.sites.size()) {
        sites.reserve(code.sites.size());
        for (const trace::Site& site : code.sites) sites.push_back(signature_of(code, site, traits));
    }

    [[nodiscard]] std::vector<std::uint32_t> unpaired() const {
        std::vector<std::uint32_t> rows;
        for (std::uint32_t row = 0; row < sites.size(); ++row) {
            if (!is_paired[row]) rows.push_back(row);
        }
        return rows;
    }

    /// By key, then by line.
    [[nodiscard]] std::vector<std::uint32_t> unpaired_by(const auto& key_of) const {
        auto rows = unpaired();
        std::ranges::stable_sort(
            rows, {}, [&](std::uint32_t row) { return std::pair(key_of(sites[row]), sites[row].line); });
        return rows;
    }

    std::vector<Signature> sites;
    std::vector<bool> is_paired;
};

class Matching {
public:
    Matching(const trace::Code& before, const trace::Code& after, Traits traits = {})
        : matches(before.sites.size()), earlier_(before, traits), later_(after, traits) {}

    /// Of sites with an equal key, the first with the first, by line.
    void pair_in_order(const auto& key_of) {
        const auto others = later_.unpaired_by(key_of);
        auto other = others.begin();
        for (const std::uint32_t one : earlier_.unpaired_by(key_of)) {
            const auto key = key_of(earlier_.sites[one]);
            while (other != others.end() && key_of(later_.sites[*other]) < key) ++other;
            if (other != others.end() && key_of(later_.sites[*other]) == key) pair(one, *other++);
        }
    }

    void pair_by_score() {
        const NearSites near(later_.sites, later_.unpaired());
        std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> pairs;
        for (const std::uint32_t one : earlier_.unpaired()) {
            for (const std::uint32_t other : near.candidates_for(earlier_.sites[one])) {
                if (const double points = score(earlier_.sites[one], later_.sites[other]); points > 0)
                    pairs.emplace_back(points, one, other);
            }
        }
        std::ranges::sort(pairs, std::greater());
        for (const auto& [points, one, other] : pairs) {
            if (!earlier_.is_paired[one] && !later_.is_paired[other]) pair(one, other);
        }
    }

    std::vector<trace::Id<trace::Site>> matches;

private:
    void pair(std::uint32_t one, std::uint32_t other) {
        matches[one] = {other};
        earlier_.is_paired[one] = true;
        later_.is_paired[other] = true;
    }

    Side earlier_;
    Side later_;
};

}  // namespace

std::vector<trace::Id<trace::Site>> match_sites(const trace::Code& before, const trace::Code& after) {
    Matching matching(before, after);
    matching.pair_in_order([](const Signature& it) { return std::tuple(it.content, it.line, it.path); });
    matching.pair_in_order([](const Signature& it) { return std::pair(it.content, it.line); });
    matching.pair_by_score();
    // What is left of many like sites that have all moved far.
    matching.pair_in_order([](const Signature& it) { return it.content; });
    // A line that still stands where it did has not become another that is like it.
    for (const trace::Site& site : before.sites) {
        auto& match = matching.matches[before.sites.id_of(site).index];
        const std::string_view text = trim(before.source_at(site));
        if (match && !text.empty() && trim(after.source_at(after.sites[match])) != text &&
            trim(after.source_at(site)) == text)
            match = {};
    }
    return std::move(matching.matches);
}

}  // namespace pinscope::analysis
