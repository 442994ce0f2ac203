#pragma once

#include "core/recorder/symbols/unwinder.hpp"

namespace pinscope::symbols {

/// Turns one process's raw samples into those of the file, and defines their stacks and native frames.
class SampleResolver {
public:
    explicit SampleResolver(FrameResolver& frames) : frames_(&frames), unwinder_(frames) {}

    void add(const events::ModuleLoaded& module);
    void resolve(const events::RawSample& sample, events::Encoder& resolved);

private:
    using Numbers = std::vector<std::uint32_t>;
    struct Unwound {
        std::pair<std::uint64_t, std::uint64_t> registers;
        Numbers frames;
    };

    Numbers native_frames(const events::RawSample& sample, events::Encoder& resolved);

    FrameResolver* frames_;
    Unwinder unwinder_;
    std::uint32_t last_number_ = 1U << 31U;  ///< The tracer's own count from 1.
    std::unordered_map<std::uint64_t, std::uint32_t> frame_numbers_;
    std::map<std::pair<Numbers, Numbers>, std::uint32_t> stack_numbers_;
    std::map<std::uint32_t, Unwound> last_by_thread_;
};

}  // namespace pinscope::symbols
