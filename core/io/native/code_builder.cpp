#include "core/io/native/code_builder.hpp"

namespace pinscope::events {

trace::Id<trace::Stack> CodeBuilder::stack(std::uint32_t number) {
    auto& row = rows_[number];
    if (!row) row = code_->stacks.add({});
    return row;
}

std::vector<trace::Id<trace::Frame>> CodeBuilder::frames_of(const Stack& stack) const {
    constexpr std::size_t most_frames = 1024;
    std::vector<trace::Id<trace::Frame>> joined;
    for (const auto* part : {&stack.native, &stack.python}) {
        for (const std::uint32_t number : *part) {
            const auto found = frames_.find(number);
            // With a frame missing, an outer line could be blamed for an inner one's copy.
            if (found == frames_.end()) return {};
            const trace::Frame& outermost = code_->frames[found->second.back()];
            // Python's frames stand for the interpreter's.
            if (!stack.python.empty() && outermost.function.starts_with("_PyEval_EvalFrame")) break;
            if (outermost.owner == trace::Owner::driver || joined.size() + found->second.size() > most_frames)
                continue;
            joined.insert(joined.end(), found->second.begin(), found->second.end());
        }
    }
    return joined;
}

void CodeBuilder::finish() {
    for (const auto& [number, definition] : definitions_) {
        const auto row = stack(number);
        code_->stacks[row] = code_->make_stack(frames_of(definition));
    }
}

}  // namespace pinscope::events
