#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <string>
#include <string_view>
#include <vector>

namespace pinscope::trace {

/// Something that a recording is able to show. Where it lacks one, an empty table means "not known".
enum class Capability : std::uint8_t {
    kernels,
    copy_times,
    host_addresses,
    kernel_arguments,
    fingerprints,
    chunk_hashes,
    copy_shapes,
    ordering,
    device_allocations,
    launch_stacks,
    host_samples,
    value_surveys,
    guarded_reads,
    kernel_shapes
};

/// In the enum's order. Files and the JSON report hold these names.
inline constexpr std::array<std::string_view, 14> capability_names{
    "kernels",      "copy-times",    "host-addresses", "kernel-arguments",   "fingerprints",
    "chunk-hashes", "copy-shapes",   "ordering",       "device-allocations", "launch-stacks",
    "host-samples", "value-surveys", "guarded-reads",  "kernel-shapes"};

class Capabilities {
public:
    /// Leaves out those that only a later release knows.
    static Capabilities named(const std::vector<std::string>& names) {
        Capabilities known;
        for (std::size_t at = 0; at < capability_names.size(); ++at)
            known.bits_[at] = std::ranges::count(names, capability_names.at(at)) > 0;
        return known;
    }

    Capabilities& add_if(bool condition, std::initializer_list<Capability> added) {
        for (const Capability each : added) {
            if (condition) bits_.set(static_cast<std::size_t>(each));
        }
        return *this;
    }
    void operator&=(const Capabilities& other) { bits_ &= other.bits_; }

    [[nodiscard]] bool has(Capability wanted) const { return bits_[static_cast<std::size_t>(wanted)]; }
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all;
        for (std::size_t at = 0; at < capability_names.size(); ++at) {
            if (bits_[at]) all.emplace_back(capability_names.at(at));
        }
        return all;
    }

private:
    std::bitset<capability_names.size()> bits_;
};

}  // namespace pinscope::trace
