#include "core/lesson/results.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"
#include "core/io/native/pinscope_file.hpp"

namespace pinscope::lesson {
namespace {

using ValueUnit = report::Chart::Unit;

Value as_count(std::optional<std::uint64_t> count) {
    return count ? Value{static_cast<double>(*count)} : Value{};
}

Value as_size(std::optional<Bytes> bytes) {
    return bytes ? Value{bytes->as_double(), ValueUnit::bytes} : Value{};
}

Value as_time(Nanos time) {
    return {as_double(time), ValueUnit::nanoseconds};
}

/// Lines such as "time_ns: 1500". A name that ends with _ns or _bytes has that unit.
void add_printed_values(Values& values, const std::string& prefix, std::string_view output) {
    for (const auto line : split(output, '\n')) {
        const auto colon = line.find(": ");
        const auto name = line.substr(0, colon);
        if (colon == std::string_view::npos || contains(name, " ")) continue;
        const auto text = trim(line.substr(colon + 2));
        Value value{.text = std::string(text)};
        if (double number = 0; !text.empty() &&
                               std::from_chars(text.begin(), text.end(), number).ptr == text.end() &&
                               std::isfinite(number))
            value.number = number;
        if (name.ends_with("_ns")) value.unit = ValueUnit::nanoseconds;
        if (name.ends_with("_bytes")) value.unit = ValueUnit::bytes;
        values[prefix + std::string(name)] = std::move(value);
    }
}

/// Only the samples beside a copy or a kernel count, which leaves out the traffic of starting CUDA.
std::pair<std::optional<Bytes>, std::optional<Bytes>> link_bytes(const analysis::Subject& subject) {
    if (subject.trace().link.empty()) return {};
    std::pair<Bytes, Bytes> sums;
    for (const auto& sample : subject.trace().link) {
        const auto is_beside = [&](const auto& work) {
            return work.span.overlap(sample.span) > Nanos::zero();
        };
        if (!std::ranges::any_of(subject.trace().copies, is_beside) &&
            !std::ranges::any_of(subject.trace().launches, is_beside))
            continue;
        sums = {sums.first + sample.to_device, sums.second + sample.to_host};
    }
    return sums;
}

void add_traced_values(Values& values, const std::string& prefix,
                       const analysis::RecordingAnalysis& recording) {
    std::map<trace::HostKind, analysis::TransferRow> rows;
    for (const auto& row : recording.totals.by_kind()) rows[row.host_kind] = row;
    const auto& pageable = rows[trace::HostKind::pageable];
    const auto& pinned = rows[trace::HostKind::pinned];
    const auto [up, down] = link_bytes(*recording.subject);
    const std::initializer_list<std::pair<const char*, Value>> named{
        {"copies", as_count(pageable.count + pinned.count)},
        {"boosted", as_count(std::ranges::count(recording.trace().calls, true, &trace::Call::is_boosted))},
        {"copy_time", as_time(pageable.duration + pinned.duration)},
        {"copied", as_size(pageable.bytes.value_or(0_B) + pinned.bytes.value_or(0_B))},
        {"pageable", as_size(pageable.bytes.value_or(0_B))},
        {"pinned", as_size(pinned.bytes.value_or(0_B))},
        {"mapped_launches", as_count(rows[trace::HostKind::mapped].count)},
        {"link_up", as_size(up)},
        {"link_down", as_size(down)}};
    for (const auto& [name, value] : named) values[prefix + name] = value;
}

void add_lab_values(Values& values, const analysis::LabAnalysis& lab) {
    // Points come in order of size, so the largest stays.
    for (const auto& row : lab.rows) {
        const lab::Point& point = row.point;
        const std::string prefix = fmt::format("{}.{}.", point.asked.kernel, lab::name(point.asked.mode));
        const auto if_right = [&](const Value& value) { return point.wrong_result ? Value{} : value; };
        values[prefix + "time"] = if_right(as_time(point.pass.median));
        values[prefix + "rate"] = if_right({row.gb_per_s()});
        values[prefix + "pinning"] = as_time(point.pinning);
        values[prefix + "link_up"] =
            as_size(row.seen.link ? std::optional(row.seen.link->to_device) : std::nullopt);
        values[point.asked.kernel + ".size"] = as_size(point.asked.size);
    }
    for (const auto& verdict : lab.verdicts) {
        values[verdict.kernel + ".verdict"] = {.text = verdict.headline};
        for (const auto& [mode, reuses] : verdict.paybacks)
            values[fmt::format("{}.{}.reuses", verdict.kernel, mode)] = as_count(reuses);
    }
    for (const auto& facts : lab.compiled) {
        values["code." + facts.name + ".registers"] = as_count(facts.registers);
        values["code." + facts.name + ".instructions"] = as_count(facts.instructions);
    }
    values["gpu"] = {.text = lab.start.machine.gpu};
}

}  // namespace

Results load_results(const std::filesystem::path& folder, bool is_live) {
    const auto machine = format::load({folder / machine_file});
    if (machine.runs.empty()) throw InputError((folder / machine_file).string() + " holds no lab run");
    lab::Run run = machine.runs.front();
    run.start.bundled = false;
    Results results{.is_live = is_live, .run = run, .lab = analysis::analyse(run)};
    const std::string date = day_of(run.start.date);
    results.provenance =
        is_live ? fmt::format("Run just now, on {}.", run.start.machine.gpu)
                : fmt::format("Recorded {} on {}. It comes with the lesson, and is not from this machine.",
                              date, run.start.machine.gpu);
    add_lab_values(results.values, results.lab);
    for (const std::string variant : variants) {
        const auto output = try_read_file(folder / (variant + ".txt"));
        if (!output) continue;
        const auto recording = format::load({folder / (variant + ".pinscope")}).recording;
        if (!recording)
            throw InputError(fmt::format("{}/{}.pinscope holds no recording", folder.string(), variant));
        const Results::Program& program =
            results.programs[variant] = {as_plain_text(*output), analysis::analyse(*recording)};
        add_printed_values(results.values, variant + '.', program.output);
        add_traced_values(results.values, variant + '.', program.recording);
    }
    return results;
}

Results recorded_results(const Lesson& lesson) {
    if (lesson.file("recorded").empty())
        throw InputError(
            fmt::format("{} has no recording. On a GPU, make one with: pinscope lesson {} --save-recording",
                        lesson.name, shell_quoted(lesson.folder.native())));
    return load_results(lesson.folder / "recorded", false);
}

}  // namespace pinscope::lesson
