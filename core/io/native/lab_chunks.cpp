#include "core/io/native/lab_chunks.hpp"

#include "core/io/native/machine_json.hpp"
#include "core/io/native/trace_builder.hpp"

namespace pinscope::lab {

// Found by argument-dependent lookup, so they cannot be in an unnamed namespace.
static void to_json(nlohmann::json& json, Mode mode) {
    json = name(mode);
}
static void from_json(const nlohmann::json& json, Mode& mode) {
    mode = parse_mode(json.get<std::string>());
}

static void to_json(nlohmann::json& json, const Argument& argument) {
    json = argument.text();
}

static void from_json(const nlohmann::json& json, Argument& argument) {
    argument = Argument::parse(json.get<std::string>());
}

// NOLINTNEXTLINE(*-avoid-c-arrays, readability-identifier-naming)
NLOHMANN_JSON_SERIALIZE_ENUM(ResultCheck, {{ResultCheck::none, "none"},
                                           {ResultCheck::cpu, "cpu"},
                                           {ResultCheck::pageable_run, "pageable-run"}})
// NOLINTNEXTLINE(*-avoid-c-arrays, readability-identifier-naming)
NLOHMANN_JSON_SERIALIZE_ENUM(Outcome, {{Outcome::cut_off, "cut-off"},
                                       {Outcome::complete, "complete"},
                                       {Outcome::cancelled, "cancelled"},
                                       {Outcome::failed, "failed"}})
// NOLINTNEXTLINE(*-avoid-c-arrays, readability-identifier-naming)
NLOHMANN_JSON_SERIALIZE_ENUM(Check::Status, {{Check::Status::failed, "failed"},
                                             {Check::Status::warning, "warning"},
                                             {Check::Status::ok, "ok"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Check, id, status, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnosis, gpus, checks)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Case, kernel, mode, download_mode, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OwnKernel, name, folder, entry, grid, block, shared_memory, arguments,
                                   time_limit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelFacts, name, symbol, registers, instructions, parameter_sizes, ptx,
                                   warnings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, device, kernels, modes, download_mode, sizes, trace, own,
                                   cached_below)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, median, low, high, samples, settled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Phases, allocate, upload, kernel, download, free)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, asked, payload, pass, phases, pinning, wrong_result)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Skip, asked, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunStart, machine, date, planned, bundled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunEnd, outcome, reason)

}  // namespace pinscope::lab

namespace pinscope::format {
namespace {

using nlohmann::json;

/// In the order of lab::Message.
constexpr std::array<std::string_view, std::variant_size_v<lab::Message>> tags{"LBEG", "LPNT", "LSKP",
                                                                               "LNOT", "LEND", "LKRN"};

std::string payload_of(const auto& message) {
    return dump(json(message));
}

std::string payload_of(const lab::Point& point) {
    json fields(point);
    if (point.check != lab::ResultCheck::cpu)
        fields.update({{"check", point.check}, {"printed", point.printed}});
    if (!point.turns.empty()) fields["turns"] = point.turns;
    if (!point.traced) return dump(fields);
    fields["inputs"] = point.traced->inputs;
    fields["output"] = point.traced->output;
    if (!point.traced->set_apart.empty()) fields["set_apart"] = point.traced->set_apart;
    return dump(fields) + '\n' + point.traced->events;
}

lab::Point read_point(std::string_view payload) {
    const auto newline = payload.find('\n');
    return read_json(payload.substr(0, newline), "a lab point", [&](const json& fields) {
        auto point = fields.get<lab::Point>();
        point.check = fields.value("check", lab::ResultCheck::cpu);
        point.printed = fields.value("printed", "");
        point.turns = fields.value("turns", std::vector<Nanos>());
        if (std::ranges::any_of(point.turns, [](Nanos time) { return time <= Nanos::zero(); }) ||
            point.pass.low <= Nanos::zero() || point.pass.low > point.pass.median ||
            point.pass.median > point.pass.high || point.asked.size == 0_B || point.payload == 0_B) {
            throw InputError("a lab point has an impossible time or size");
        }
        if (newline == std::string_view::npos) return point;
        const auto captured = payload.substr(newline + 1);
        point.traced = std::make_shared<lab::TracedPass>(
            lab::TracedPass{.events = std::string(captured),
                            .trace = events::decode_trace(captured),
                            .inputs = fields.at("inputs").get<std::vector<trace::Address>>(),
                            .output = fields.at("output").get<trace::Address>(),
                            .set_apart = fields.value("set_apart", decltype(lab::TracedPass::set_apart)())});
        return point;
    });
}

template <std::size_t index>
using MessageAt = std::variant_alternative_t<index, lab::Message>;

template <std::size_t index = 0>
std::optional<lab::Message> read_message(const Chunk& chunk) {
    if constexpr (index == tags.size()) {
        return std::nullopt;
    } else if (chunk.tag != tags[index]) {
        return read_message<index + 1>(chunk);
    } else if constexpr (std::is_same_v<MessageAt<index>, lab::Point>) {
        return read_point(chunk.payload);
    } else {
        return read_json(chunk.payload, "a lab chunk",
                         [](const json& fields) { return fields.get<MessageAt<index>>(); });
    }
}

}  // namespace

Chunk to_chunk(const lab::Message& message) {
    return {.tag = std::string(tags.at(message.index())),
            .payload = std::visit([](const auto& content) { return payload_of(content); }, message)};
}

std::optional<lab::Message> to_lab_message(const Chunk& chunk) {
    return read_message(chunk);
}

std::string encode_plan(const lab::Plan& plan) {
    return dump(json(plan)) + '\n' + (plan.own ? plan.own->code : "");
}

lab::Plan decode_plan(std::string_view text) {
    const auto end = text.find('\n');
    auto plan = read_json(text.substr(0, end), "the plan",
                          [](const json& fields) { return fields.get<lab::Plan>(); });
    if (plan.own) plan.own->code = text.substr(end + 1);
    return plan;
}

std::string encode_diagnosis(const lab::Diagnosis& diagnosis) {
    return dump(json(diagnosis), 2) + '\n';
}

lab::Diagnosis decode_diagnosis(std::string_view text) {
    return read_json(text, "the diagnosis", [](const json& fields) { return fields.get<lab::Diagnosis>(); });
}

}  // namespace pinscope::format
