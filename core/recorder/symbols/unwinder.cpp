#include "core/recorder/symbols/unwinder.hpp"

#include <cstring>

namespace pinscope::symbols {
namespace {

constexpr std::size_t most_sampled_frames = 96;
constexpr std::int64_t word_size = 8;
/// For code that has no table, such as the kernel's vDSO and what is compiled at run time.
constexpr UnwindRule by_frame_pointer{true, 2 * word_size, -word_size, -2 * word_size};

std::optional<std::uint64_t> word_at(const events::RawSample& sample, std::uint64_t address) {
    const std::uint64_t offset = address - sample.stack_pointer;
    std::uint64_t word = 0;
    if (offset >= sample.memory.size() || sample.memory.size() - offset < sizeof word) return std::nullopt;
    std::memcpy(&word, sample.memory.data() + offset, sizeof word);
    return word;
}

}  // namespace

void Unwinder::add(const events::ModuleLoaded& module) {
    // It takes the place of any that were unloaded.
    for (auto old = modules_by_end_.upper_bound(module.start);
         old != modules_by_end_.end() && old->second.start < module.end;)
        old = modules_by_end_.erase(old);
    modules_by_end_[module.end] = module;
    places_.clear();
}

const events::ModuleLoaded* Unwinder::module_at(std::uint64_t address) const {
    const auto found = modules_by_end_.upper_bound(address);
    return found != modules_by_end_.end() && found->second.start <= address ? &found->second : nullptr;
}

trace::Frame Unwinder::locate(std::uint64_t address) const {
    const auto* module = module_at(address);
    return module != nullptr ? trace::Frame{.module = module->path, .offset = address - module->bias}
                             : trace::Frame{.module = "?", .offset = address};
}

const Unwinder::Place& Unwinder::place_of(std::uint64_t address) {
    static constexpr Place no_code;
    const auto* module = module_at(address);
    if (module == nullptr) return no_code;
    const auto [entry, is_new] = places_.try_emplace(address);
    if (is_new) {
        const ModuleSymbols& symbols = resolver_->symbols_of(module->path);
        entry->second = {
            .is_interpreter = symbols.function_at(address - module->bias).starts_with("_PyEval_EvalFrame"),
            .rule = symbols.unwind_rule(address - module->bias)};
    }
    return entry->second;
}

Unwinder::End Unwinder::walk(const events::RawSample& sample, Registers& at,
                             std::vector<std::uint64_t>& frames) {
    while (frames.size() < most_sampled_frames) {
        const Place place = place_of(at.instruction);
        if (place.is_interpreter && !sample.python.empty()) return End::reached;
        const UnwindRule rule = place.rule.value_or(by_frame_pointer);
        if (rule.counts_from_frame_pointer && at.frame_pointer == 0) return End::needs_frame_pointer;
        frames.push_back(at.instruction);
        if (!rule.return_address) return End::reached;

        const auto callers = (rule.counts_from_frame_pointer ? at.frame_pointer : at.stack_pointer) +
                             static_cast<std::uint64_t>(rule.callers_stack);
        const auto saved = [&](std::int64_t offset) {
            return word_at(sample, callers + static_cast<std::uint64_t>(offset));
        };
        const auto returns_to = saved(*rule.return_address);
        // The byte before a return address is in the call.
        if (callers <= at.stack_pointer || !returns_to || module_at(*returns_to - 1) == nullptr)
            return End::lost;
        // Just before it returns, a function has restored a register that its rule still gives a place.
        at = {*returns_to - 1, callers,
              rule.frame_pointer ? saved(*rule.frame_pointer).value_or(at.frame_pointer) : at.frame_pointer};
    }
    return End::reached;
}

std::vector<std::uint64_t> Unwinder::unwind(const events::RawSample& sample) {
    std::vector<std::uint64_t> frames;
    Registers at{sample.instruction, sample.stack_pointer, sample.frame_pointer};
    if (walk(sample, at, frames) != End::needs_frame_pointer) return frames;
    // The kernel does not give a blocked thread's frame pointer. It points just below a return address, and
    // the right one leads all the way out.
    for (std::uint64_t guess = at.stack_pointer; const auto above = word_at(sample, guess + word_size);
         guess += word_size) {
        if (module_at(*above - 1) == nullptr) continue;
        auto longer = frames;
        Registers tried{at.instruction, at.stack_pointer, guess};
        if (walk(sample, tried, longer) == End::reached) return longer;
    }
    frames.push_back(at.instruction);
    return frames;
}

}  // namespace pinscope::symbols
