#pragma once

#include "core/analysis/recording_analysis.hpp"
#include "core/io/native/json_fields.hpp"

// Parts that the JSON reports share.
namespace pinscope::report {

using Json = nlohmann::ordered_json;

inline constexpr int schema = 1;

Json list_of(const auto& items, const auto& convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(convert(item));
    return list;
}

Json transfers_json(const analysis::Totals& totals);
/// Null unless the line is known.
Json site_json(const trace::Trace& trace, trace::Id<trace::Site> site);
Json stack_json(const trace::Code& code, trace::Id<trace::Stack> stack);
Json note_json(std::string_view id, const std::string& text, Json site = nullptr);
/// The numbers in its summary and evidence, by statement.
Json facts_json(const trace::Trace& trace, const analysis::Finding& finding);
Json finding_json(const trace::Trace& trace, const analysis::Finding& finding);
/// Each with its fixes, the library's frame, and what boost offers.
Json findings_json(const analysis::RecordingAnalysis& recording);
Json bottleneck_advice_json(const analysis::RecordingAnalysis& recording);

/// Adds a recording's findings and notes, and the keys that only recordings fill.
void add_recording(Json& report, const analysis::RecordingAnalysis& recording);
Json budget_json(const analysis::RecordingAnalysis& recording);
/// Adds to `recording` its steps, its budget and the answer that they give.
void add_time(Json& keys, const analysis::RecordingAnalysis& recording);
/// Adds to `recording` how it was made, and what it shows beside transfers.
void add_evidence(Json& keys, const analysis::RecordingAnalysis& recording);

}  // namespace pinscope::report
