#include "core/boost/engine/core_share.hpp"

#include <algorithm>
#include <limits>

#include "core/base/host_system.hpp"
#include "core/base/job_identity.hpp"
#include "core/base/text.hpp"
#include "core/cuda/driver.hpp"

namespace pinscope::boost {
namespace {

using Clock = std::chrono::steady_clock;

/// Ranks run in step, so one that copied so lately is likely to now.
constexpr Clock::duration counts_as_copying = std::chrono::milliseconds(200);
/// Fewer near cores than this are slower than many far ones.
constexpr std::size_t fewest_near_cores = 4;
/// Bounds the threads of a program whose own threads each have other cores.
constexpr std::size_t most_crews = 8;
/// A copy of this size lasts a time slice, so its helpers get their turn on busy cores too.
constexpr Bytes outlasts_a_slice = 32_MiB;
/// Finding that staging loses on busy cores costs some 25 ms. The driver takes twice as long over this much.
constexpr Bytes worth_a_trial = 512_MiB;

std::size_t machines_cores() {
    static const auto online = static_cast<std::size_t>(sysconf(_SC_NPROCESSORS_ONLN));
    return online;
}

}  // namespace

CoreShare::CoreShare(int asked, Tally& tally)
    : asked_(asked),
      tally_(&tally),
      self_(&tally.peers[tally.peers_seen++ % tally.peers.size()]),
      quota_(HostSystem().cpu_quota().value_or(std::numeric_limits<double>::infinity())),
      ranks_share_(std::min(quota_, static_cast<double>(machines_cores())) /
                   std::max(ranks_on_this_machine().value_or(1), 1U)) {}

int CoreShare::fair_threads(const std::vector<int>& allowed) const {
    const auto now = Clock::now().time_since_epoch();
    self_->last_copy = now.count();
    self_->first_core = allowed.front();
    double copying = 0;
    double on_our_cores = 0;
    for (const Tally::Peer& peer : tally_->peers) {
        if (peer.last_copy == 0 || now - Clock::duration(peer.last_copy) > counts_as_copying) continue;
        ++copying;
        if (std::ranges::binary_search(allowed, peer.first_core.load())) ++on_our_cores;
    }
    return static_cast<int>(std::min({ranks_share_, quota_ / std::max(copying, 1.0),
                                      static_cast<double>(allowed.size()) / std::max(on_our_cores, 1.0)}));
}

// OpenMP's threads spin for milliseconds after their work, so a copy that follows it finds every core busy.
bool CoreShare::puts_off(Bytes size, std::size_t cores) {
    if (!crews_.empty() || size >= outlasts_a_slice || put_off_ >= worth_a_trial) return false;
    // A look can cost as much as a small copy, so they grow rarer.
    if (put_off_ >= next_look_) {
        if (!HostSystem().are_all_busy(cores, machines_cores())) return false;
        next_look_ = put_off_ * 4;
    }
    put_off_ += size;
    return true;
}

std::vector<int> CoreShare::cores_near(int device, const std::vector<int>& allowed) {
    if (!near_.contains(device)) {
        std::array<char, 32> address{};
        PINSCOPE_CALL(cuDeviceGetPCIBusId, address.data(), address.size(), device);
        near_[device] = HostSystem().cores_near(lower(address.data()));
    }
    std::vector<int> both;
    std::ranges::set_intersection(allowed, near_[device], std::back_inserter(both));
    return both.size() >= fewest_near_cores && both != allowed ? both : std::vector<int>();
}

CoreShare::Share CoreShare::share_for(Bytes size, int device, int others) {
    const std::vector<int> allowed = allowed_cores();
    if (allowed.empty()) return {};
    const int fair = fair_threads(allowed);
    if (asked_ == 0 && fair < 2) return {};

    const std::scoped_lock lock(mutex_);
    if (asked_ == 0 && puts_off(size, allowed.size())) return {.why_none = Fate::no_gain};
    const std::vector<int> near = cores_near(device, allowed);
    const std::vector<int>& cores = near.empty() ? allowed : near;
    if (crews_.size() == most_crews && !crews_.contains(cores)) return {};
    const int most = std::min(static_cast<int>(cores.size()), cuda::CopyCrew::most_helpers + 1);
    return {.crew = &crews_.try_emplace(cores, near).first->second,
            .threads = std::max(1, std::min(asked_ != 0 ? asked_ : fair, most) - others)};
}

}  // namespace pinscope::boost
