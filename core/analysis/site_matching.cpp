#include "core/analysis/site_matching.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace pinscope::analysis {
namespace {

using Words = std::set<std::string>;

/// Identifiers and numbers, up to a comment.
void add_words(std::string_view line, Words& words) {
    line = line.substr(0, std::min(line.find('#'), line.find("// ")));
    std::string word;
    for (const char letter : std::string(line) + ' ') {
        if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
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

}  // namespace

std::vector<trace::Id<trace::Site>> match_sites(const trace::Code& before, const trace::Code& after) {
    const auto earlier = signatures_of(before);
    const auto later = signatures_of(after);
    std::vector<std::tuple<double, std::uint32_t, std::uint32_t>> pairs;
    for (std::uint32_t one = 0; one < earlier.size(); ++one) {
        for (std::uint32_t other = 0; other < later.size(); ++other) {
            if (const double points = score(earlier[one], later[other]); points > 0)
                pairs.emplace_back(points, one, other);
        }
    }
    std::ranges::sort(pairs, std::greater());
    std::vector<trace::Id<trace::Site>> matches(earlier.size());
    std::vector<bool> is_taken(later.size());
    for (const auto& [points, one, other] : pairs) {
        if (matches[one] || is_taken[other]) continue;
        matches[one] = {other};
        is_taken[other] = true;
    }
    return matches;
}

}  // namespace pinscope::analysis
