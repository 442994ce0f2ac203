#include "core/base/overloaded.hpp"
#include "core/report/json_values.hpp"

namespace pinscope::report {
namespace {

/// A key ends in its unit.
void add_fact(Json& values, const trace::Trace& trace, const analysis::Fact& fact) {
    using SiteId = trace::Id<trace::Site>;
    const std::string name(fact.name);
    std::visit(
        Overloaded{[&](std::uint64_t count) { values[name] = count; },
                   [&](Bytes bytes) { values[name == "bytes" ? name : name + "_bytes"] = bytes; },
                   [&](Nanos time) { values[name + "_ns"] = time; },
                   [&](analysis::Rate rate) { values[name + "_gb_per_s"] = gb_per_s(rate.bytes, rate.time); },
                   [&](analysis::Share share) { values[name] = share.of_one; },
                   [&](analysis::Factor factor) { values[name] = factor.times; },
                   [&](analysis::CopyCount count) {
                       values[name] = {{"uploads", count.uploads}, {"downloads", count.downloads}};
                   },
                   [&](SiteId site) { values[name] = site_json(trace, site); },
                   [&](const std::vector<SiteId>& sites) {
                       values[name] = list_of(sites, [&](SiteId site) { return site_json(trace, site); });
                   },
                   [&](const std::string& text) { values[name] = text; },
                   [&](const std::vector<analysis::NamedTime>& times) {
                       values[name] = list_of(times, [](const analysis::NamedTime& it) {
                           return Json{{"name", it.name}, {"duration_ns", it.time}};
                       });
                   }},
        fact.value);
}

}  // namespace

Json facts_json(const trace::Trace& trace, const analysis::Finding& finding) {
    Json statements = Json::object();
    const auto add = [&](const analysis::Statement& statement) {
        Json& values = statements[statement.id] = Json::object();
        for (const auto& fact : statement.facts) add_fact(values, trace, fact);
    };
    add(finding.summary);
    for (const auto& statement : finding.evidence) add(statement);
    if (finding.fix_detail) add(*finding.fix_detail);
    return statements;
}

}  // namespace pinscope::report
