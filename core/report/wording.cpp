#include "core/report/wording.hpp"

#include <fmt/format.h>

#include "core/base/overloaded.hpp"
#include "core/base/text.hpp"

namespace pinscope::report {
namespace {

using SiteId = trace::Id<trace::Site>;
using Sentences = std::map<std::string, std::string, std::less<>>;

Sentences read_sentences() {
    Sentences read;
    std::string* last = nullptr;
    for (const auto line : split(wording_text(), '\n')) {
        if (line.empty() || line.starts_with('#')) continue;
        if (line.starts_with(' ') && last != nullptr) {
            last->append(" ").append(trim(line));
            continue;
        }
        const auto colon = line.find(':');
        const auto [sentence, is_new] = read.emplace(line.substr(0, colon), trim(line.substr(colon + 1)));
        if (!is_new) throw std::logic_error("two wordings of " + sentence->first);
        last = &sentence->second;
    }
    return read;
}

std::string line_or_library(const trace::Trace& trace, SiteId site) {
    return site ? trace.code.sites[site].label() : "a library";
}

std::string copies_counted(analysis::CopyCount count) {
    if (count.uploads == 0) return counted(count.downloads, "download", "downloads");
    if (count.downloads == 0) return counted(count.uploads, "upload", "uploads");
    return counted(count.uploads + count.downloads, "copy", "copies");
}

std::string names_with_times(const std::vector<analysis::NamedTime>& times) {
    constexpr std::size_t longest_name = 70;
    std::vector<std::string> parts;
    parts.reserve(times.size());
    for (const auto& [name, time] : times)
        parts.push_back(fmt::format("{:.{}}{} ({})", name, longest_name,
                                    name.size() > longest_name ? "…" : "", format_duration(time)));
    return join_as_prose(parts);
}

/// `nouns` is "one|many", or empty.
std::string value_in_words(const trace::Trace& trace, const analysis::Value& value, std::string_view nouns) {
    const auto bar = nouns.find('|');
    return std::visit(
        Overloaded{[&](std::uint64_t count) {
                       return nouns.empty() ? std::to_string(count)
                                            : counted(count, nouns.substr(0, bar), nouns.substr(bar + 1));
                   },
                   [](Bytes bytes) { return format_bytes(bytes); },
                   [](Nanos time) { return format_duration(time); },
                   [](analysis::Rate rate) {
                       const auto speed = gb_per_s(rate.bytes, rate.time);
                       return speed ? format_number(*speed) + " GB/s" : "an unknown rate";
                   },
                   [](analysis::Share share) {
                       // Rounding must not turn a little into nothing, nor most into all.
                       const double percent = 100 * share.of_one;
                       return percent > 0 && percent < 1
                                  ? "under 1%"
                                  : fmt::format("{:.0f}%", percent < 100 ? std::min(percent, 99.0) : percent);
                   },
                   [](analysis::Factor factor) {
                       return fmt::format("{:.{}f}", factor.times, factor.times < 10 ? 1 : 0);
                   },
                   [](analysis::CopyCount count) { return copies_counted(count); },
                   [&](SiteId site) { return line_or_library(trace, site); },
                   [&](const std::vector<SiteId>& sites) { return some_lines(trace, sites); },
                   [](const std::string& name) { return name; },
                   [](const std::vector<analysis::NamedTime>& times) { return names_with_times(times); }},
        value);
}

}  // namespace

std::string some_lines(const trace::Trace& trace, std::span<const SiteId> sites) {
    constexpr std::size_t most_named = 4;
    const std::size_t named = sites.size() <= most_named ? sites.size() : most_named - 1;
    std::vector<std::string> labels;
    for (const SiteId site : sites.first(named)) labels.push_back(line_or_library(trace, site));
    if (named < sites.size()) labels.push_back(fmt::format("{} more lines", sites.size() - named));
    return join_as_prose(labels);
}

std::string words_of(const trace::Trace& trace, const analysis::Statement& statement) {
    static const Sentences sentences = read_sentences();
    const auto sentence = sentences.find(statement.id);
    if (sentence == sentences.end()) throw std::logic_error("no wording of " + statement.id);
    std::string words;
    std::string_view rest = sentence->second;
    for (auto open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
        const auto field = rest.substr(open + 1, rest.find('}') - open - 1);
        const auto name = field.substr(0, field.find(':'));
        const auto fact = std::ranges::find(statement.facts, name, &analysis::Fact::name);
        if (fact == statement.facts.end())
            throw std::logic_error(fmt::format("{} has no fact {}", statement.id, name));
        words.append(rest.substr(0, open))
            .append(
                value_in_words(trace, fact->value, field.substr(std::min(name.size() + 1, field.size()))));
        rest.remove_prefix(open + field.size() + 2);
    }
    return words.append(rest);
}

std::string words_of(const trace::Trace& trace, const analysis::Note& note) {
    std::vector<std::string> sentences;
    sentences.reserve(note.says.size());
    for (const auto& statement : note.says) sentences.push_back(words_of(trace, statement));
    return join(sentences, " ");
}

FindingWords words_of(const trace::Trace& trace, const analysis::Finding& finding) {
    FindingWords words{.summary = words_of(trace, finding.summary),
                       .evidence = {},
                       .detail = finding.fix_detail ? words_of(trace, *finding.fix_detail) : ""};
    for (const auto& statement : finding.evidence) words.evidence.push_back(words_of(trace, statement));
    return words;
}

}  // namespace pinscope::report
