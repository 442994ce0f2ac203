#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

// How the project's own small types appear in JSON: sizes in bytes, times in nanoseconds, unknown as null.
namespace nlohmann {

template <class T>
struct adl_serializer<std::optional<T>> {
    template <class Json>
    static void to_json(Json& json, const std::optional<T>& value) {
        json = value ? Json(*value) : Json(nullptr);
    }
    template <class Json>
    static void from_json(const Json& json, std::optional<T>& value) {
        value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
    }
};

template <>
struct adl_serializer<pinscope::Bytes> {
    static void to_json(auto& json, pinscope::Bytes bytes) { json = bytes.count; }
    static void from_json(const json& json, pinscope::Bytes& bytes) {
        if (!json.is_number_unsigned()) throw pinscope::InputError("a size is not a whole number of bytes");
        json.get_to(bytes.count);
    }
};

template <>
struct adl_serializer<pinscope::Nanos> {
    static void to_json(auto& json, pinscope::Nanos time) { json = time.count(); }
    static void from_json(const json& json, pinscope::Nanos& time) {
        if (!json.is_number_unsigned() || json.get<std::uint64_t>() >= std::uint64_t{1} << 62U) {
            throw pinscope::InputError("a time is not a whole number of nanoseconds");
        }
        time = pinscope::Nanos(json.get<std::int64_t>());
    }
};

}  // namespace nlohmann

namespace pinscope::format {

/// Bytes that are not UTF-8, which names and paths may hold, become U+FFFD.
std::string dump(const auto& json, int indent = -1) {
    return json.dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Parses `text` and hands it to `read`. Any fault in either becomes an InputError about `what`.
auto read_json(std::string_view text, std::string_view what, auto read) {
    const auto limit_depth = [](int depth, nlohmann::json::parse_event_t /*event*/,
                                nlohmann::json& /*value*/) {
        if (depth > 16) throw InputError("its JSON is nested more than 16 deep");
        return true;
    };
    try {
        return read(nlohmann::json::parse(text, limit_depth));
    } catch (const nlohmann::json::exception& error) {
        const std::string cause = error.what();  // It begins with the library's own [code].
        throw InputError(std::string(what) + " is malformed:" + cause.substr(cause.find(']') + 1));
    }
}

}  // namespace pinscope::format
