#include "core/analysis/findings/copy_usage.hpp"

namespace pinscope::analysis {

namespace {

/// The driver's functions that boost wraps, and the runtime's that call them.
bool is_flat_copy(std::string_view function) {
    constexpr std::array flat{"cuMemcpy",   "cuMemcpyHtoD",       "cuMemcpyDtoH",
                              "cudaMemcpy", "cudaMemcpyToSymbol", "cudaMemcpyFromSymbol"};
    return std::ranges::count(flat,
                              function.substr(0, std::min(function.find('_'), function.find("Async")))) > 0;
}

bool suits_boost(const Subject& subject, const trace::Copy& copy) {
    const trace::Call* call = subject.trace().calls.find(copy.call);
    return call != nullptr && !call->is_boosted && copy.host_kind == trace::HostKind::pageable &&
           subject.boost_from.admit(copy.bytes, copy.direction == trace::Direction::h2d,
                                    call->kind == trace::CallKind::async_copy) &&
           is_flat_copy(subject.trace().text(call->name));
}

}  // namespace

CopyUsage usage_of(const Subject& subject, std::span<const std::uint32_t> rows) {
    const auto& trace = subject.trace();
    std::map<std::tuple<trace::Id<trace::Process>, trace::Address, Bytes>, trace::Direction> last_moved;
    std::map<trace::TextId, std::size_t> calls;
    std::size_t blocking = 0;
    Bytes up;
    Bytes down;
    Bytes back_up;
    Bytes up_again;
    std::uint64_t boostable = 0;
    Bytes boostable_bytes;
    for (const std::uint32_t row : rows) {
        const trace::Copy& copy = trace.copies[row];
        const CopyFacts& facts = subject.copies[row];
        const bool is_upload = copy.direction == trace::Direction::h2d;
        (is_upload ? up : down) += copy.bytes;
        blocking += facts.is_blocking ? 1U : 0U;
        if (copy.call) ++calls[trace.calls[copy.call].name];
        if (suits_boost(subject, copy)) {
            ++boostable;
            boostable_bytes += copy.bytes;
        }
        if (facts.host_address == 0) continue;
        const auto [last, is_new] =
            last_moved.try_emplace({facts.process, facts.host_address, copy.bytes}, copy.direction);
        if (is_upload && !is_new) (last->second == trace::Direction::d2h ? back_up : up_again) += copy.bytes;
        last->second = copy.direction;
    }
    return {.uploads = up > 0_B,
            .downloads = down > 0_B,
            .blocks = 2 * blocking > rows.size(),
            .goes_back_up = back_up > down / 2,
            .repeats_source = up_again > (up - back_up) / 2,
            .boostable = boostable_bytes > (up + down) / 2 ? boostable : 0,
            .call = most_usual(calls)};
}

}  // namespace pinscope::analysis
