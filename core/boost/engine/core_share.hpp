#pragma once

#include <map>
#include <mutex>

#include "core/base/bytes.hpp"
#include "core/boost/tally.hpp"
#include "core/cuda/copy_crew.hpp"

namespace pinscope::boost {

/// Decides where, and with how many threads, a copy is made. Any thread may use it.
class CoreShare {
public:
    struct Share {
        cuda::CopyCrew* crew = nullptr;  ///< Null if the driver's one thread is as good.
        int threads = 0;                 ///< With the caller.
        Fate why_none = Fate::no_cores;
    };

    /// `asked` is the user's number of threads, or 0.
    CoreShare(int asked, Tally& tally);

    /// For the calling thread, which is about to copy `size` to or from that GPU beside `others` of this
    /// process.
    Share share_for(Bytes size, int device, int others);

private:
    [[nodiscard]] int fair_threads(const std::vector<int>& allowed) const;
    /// Whether it is not yet worth starting helpers, because they would find no idle core.
    bool puts_off(Bytes size, std::size_t cores);
    /// Those of the allowed cores that are near the GPU; empty if that is all of them, or too few.
    std::vector<int> cores_near(int device, const std::vector<int>& allowed);

    int asked_;
    Tally* tally_;
    Tally::Peer* self_;
    double quota_;
    double ranks_share_;
    std::mutex mutex_;
    Bytes put_off_;
    Bytes next_look_;  ///< What `put_off_` must reach before the cores are looked at again.
    std::map<int, std::vector<int>> near_;
    /// By the cores that they run on, so that a thread's affinity binds its helpers too.
    std::map<std::vector<int>, cuda::CopyCrew> crews_;
};

}  // namespace pinscope::boost
