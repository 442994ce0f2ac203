#include "core/analysis/findings/copy_usage.hpp"

namespace pinscope::analysis {

CopyUsage usage_of(const Subject& subject, std::span<const std::uint32_t> rows) {
    const auto& trace = subject.trace();
    std::map<std::tuple<trace::Id<trace::Process>, trace::Address, Bytes>, trace::Direction> last_moved;
    std::map<trace::TextId, std::size_t> calls;
    std::size_t blocking = 0;
    Bytes up;
    Bytes down;
    Bytes back_up;
    Bytes up_again;
    for (const std::uint32_t row : rows) {
        const trace::Copy& copy = trace.copies[row];
        const CopyFacts& facts = subject.copies[row];
        const bool is_upload = copy.direction == trace::Direction::h2d;
        (is_upload ? up : down) += copy.bytes;
        blocking += facts.is_blocking ? 1U : 0U;
        if (copy.call) ++calls[trace.calls[copy.call].name];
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
            .call = most_usual(calls)};
}

}  // namespace pinscope::analysis
