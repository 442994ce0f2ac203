#include "core/recorder/symbols/sample_resolver.hpp"

namespace pinscope::symbols {

void SampleResolver::add(const events::ModuleLoaded& module) {
    unwinder_.add(module);
    std::erase_if(frame_numbers_,
                  [&](const auto& entry) { return entry.first >= module.start && entry.first < module.end; });
}

SampleResolver::Numbers SampleResolver::native_frames(const events::RawSample& sample,
                                                      events::Encoder& resolved) {
    if (sample.instruction == 0) return {};
    Unwound& last = last_by_thread_[sample.thread];
    const auto registers = std::pair(sample.instruction, sample.stack_pointer);
    // The sample that it continues may have been dropped.
    if (sample.memory.empty()) return last.registers == registers ? last.frames : Numbers();
    last = {registers, {}};
    for (const std::uint64_t address : unwinder_.unwind(sample)) {
        std::uint32_t& number = frame_numbers_[address];
        if (number == 0) {
            number = ++last_number_;
            frames_->resolve(events::Frame{.number = number, .frame = unwinder_.locate(address)}, resolved);
        }
        last.frames.push_back(number);
    }
    return last.frames;
}

void SampleResolver::resolve(const events::RawSample& sample, events::Encoder& resolved) {
    // Past this many, stacks are defined anew, and memory stays bounded.
    constexpr std::size_t most_stacks = 100'000;
    if (stack_numbers_.size() == most_stacks) stack_numbers_.clear();
    const Numbers native = native_frames(sample, resolved);
    if (native.empty() && sample.python.empty()) return;
    std::uint32_t& stack = stack_numbers_[{native, sample.python}];
    if (stack == 0) {
        stack = ++last_number_;
        resolved.add(events::Stack{.number = stack, .native = native, .python = sample.python});
    }
    resolved.add(events::HostSample{.span = sample.span, .thread = sample.thread, .stack = stack});
}

}  // namespace pinscope::symbols
