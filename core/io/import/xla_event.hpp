#pragma once

#include "core/model/trace.hpp"

namespace pinscope::import {

/// Those of an event's named values that matter here.
enum class XlaStat : std::uint8_t { other, correlation, step, copy, memset, kernel, memory };

XlaStat xla_stat_named(std::string_view name);

/// An event of XLA's profiler, from either of its formats.
struct XlaEvent {
    std::string_view name{};
    trace::Span span{};
    std::uint64_t correlation = 0;  ///< 0 for none.
    std::optional<std::uint64_t> step{};
    XlaStat subject = XlaStat::other;  ///< What its details are of: a copy, a memset, a kernel or memory.
    std::string_view details{};        ///< "kind_src:pinned kind_dst:device size:4096 dest:0 async:1".

    /// A number may come as either.
    void set(XlaStat stat, std::string_view text, std::optional<std::uint64_t> number = std::nullopt);

    [[nodiscard]] bool is_copy() const {
        return subject == XlaStat::copy || (subject == XlaStat::other && name.starts_with("Memcpy"));
    }
    [[nodiscard]] std::optional<Bytes> bytes() const;
    /// Of an event on a stream. The host's events do not know the kinds of memory.
    [[nodiscard]] trace::Copy as_copy() const;
    /// Of an event on the host that has a correlation.
    [[nodiscard]] trace::CallKind call_kind() const;
};

}  // namespace pinscope::import
