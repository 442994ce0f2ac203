#include "core/tracer/stack_table.hpp"

#include <link.h>

#include <filesystem>
#include <span>

namespace pinscope::capture {
namespace {

/// Past this many, the tables start again: stacks are then defined anew, and memory stays bounded.
constexpr std::size_t most_remembered = 100'000;

trace::Frame locate(std::uint64_t return_address) {
    // The byte before a return address is in the call, which may be the last instruction of its line.
    trace::Frame frame{.module = "?", .offset = return_address - 1};
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
            auto& found = *static_cast<trace::Frame*>(result);
            const std::uint64_t offset = found.offset - module->dlpi_addr;
            for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
                if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
                found = {.module = *module->dlpi_name != '\0' ? module->dlpi_name : "/proc/self/exe",
                         .offset = offset};
                return 1;
            }
            return 0;
        },
        &frame);
    std::error_code problem;
    if (const auto real = std::filesystem::canonical(frame.module, problem); !problem) frame.module = real;
    return frame;
}

}  // namespace

StackTable::StackTable(EventLog& stacks, EventLog& frames) : stack_log_(&stacks), frame_log_(&frames) {
    if (python_.unknown_version().empty()) return;
    frames.add(events::Note{
        .text =
            "The frames of Python " + python_.unknown_version() +
            " cannot be read, so stacks are native only. The usual builds of CPython 3.10 to 3.14 can be."});
}

std::uint32_t StackTable::frame_number(std::uint64_t key, const auto& describe) {
    auto& number = frames_[key];
    if (number == 0) {
        number = ++last_number_;
        frame_log_->add(events::Frame{.number = number, .frame = describe()});
    }
    return number;
}

std::uint32_t StackTable::current(ThreadPart& thread) {
    const auto& native = thread.native.read();
    python_.read(thread.python);
    std::uint64_t hash = native.hash;
    for (const auto& position : thread.python) hash = mix(hash, position.hash);

    const std::scoped_lock lock(mutex_);
    if (const auto known = stacks_.find(hash); known != stacks_.end()) return known->second;
    if (stacks_.size() + frames_.size() > most_remembered) {
        stacks_.clear();
        frames_.clear();
    }
    events::Stack stack{.number = ++last_number_};
    for (const auto& link : native.links) {
        stack.native.push_back(frame_number(link.address, [&] { return locate(link.address); }));
    }
    for (const auto& position : thread.python) {
        stack.python.push_back(frame_number(position.hash, [&] {
            trace::Frame frame = python_.describe(position);
            // The launcher may be in another folder.
            if (std::error_code problem; !frame.file.starts_with('<'))
                frame.file = std::filesystem::absolute(frame.file, problem);
            return frame;
        }));
    }
    stack_log_->add(stack);
    return stacks_[hash] = stack.number;
}

}  // namespace pinscope::capture
