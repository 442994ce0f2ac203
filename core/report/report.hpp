#pragma once

#include <filesystem>

#include "core/analysis/analysis.hpp"
#include "core/analysis/comparison.hpp"

namespace pinscope::report {

std::string as_text(const analysis::Analysis& analysis);
std::string as_json(const analysis::Analysis& analysis);
std::string as_csv(const analysis::Analysis& analysis);
/// Each analysis with the words that its processes' names start with.
std::string as_perfetto(const std::vector<std::pair<std::string, const analysis::Analysis*>>& analyses);
std::string as_json(const analysis::Comparison& comparison);
std::string as_csv(const analysis::Comparison& comparison);

struct Outline;
struct Tailoring;

struct Format {
    std::string_view name;
    std::string_view extension;
    std::string (*render)(const analysis::Analysis&);
    std::string (*render_comparison)(const analysis::Comparison&);
    std::string (*render_outline)(const Outline&) = nullptr;  ///< Only the formats that people read have it.
};

std::span<const Format> formats();
/// Throws InputError, listing the valid names.
const Format& format_named(std::string_view name);
/// By the file's extension; text if it says nothing.
const Format& format_for(std::string_view path);

/// For a format that people read. Throws InputError if it has none of the sections that are wanted.
std::string render(const Format& format, const Outline& whole, const Tailoring& wanted);

/// Replaces an earlier report, never measurements. A failure leaves the earlier file whole.
void write(const std::filesystem::path& path, std::string_view content,
           std::span<const std::filesystem::path> inputs = {});

/// A spreadsheet runs a cell that starts like a formula, so such text gets a leading apostrophe.
std::string csv_text(std::string_view text);
/// Two cells, the file and the line; empty if unknown.
std::string csv_site(const trace::Trace& trace, trace::Id<trace::Site> site);
std::string csv_time(std::optional<Nanos> time);

}  // namespace pinscope::report
