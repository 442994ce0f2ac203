#include "core/tracer/stacks/stack_table.hpp"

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

StackTable::StackTable(EventLog& stacks, EventLog& frames, Notes& notes)
    : stack_log_(&stacks), frame_log_(&frames), cells_(frames) {
    if (python_.unknown_version().empty()) return;
    notes.add(
        {"python-unknown",
         "The frames of Python " + python_.unknown_version() +
             " cannot be read, so stacks are native only. The usual builds of CPython 3.10 to 3.14 can be."});
}

std::uint64_t StackTable::hash_of(std::uint64_t native, const Positions& python) {
    for (const auto& position : python) native = mix(native, position.hash);
    return native;
}

void StackTable::make_room() {
    if (stacks_.size() + frames_.size() <= most_remembered) return;
    stacks_.clear();
    frames_.clear();
}

std::uint32_t StackTable::frame_number(std::uint64_t key, const auto& describe) {
    auto& number = frames_[key];
    if (number == 0) {
        number = ++last_number_;
        frame_log_->add(events::Frame{.number = number, .frame = describe()});
    }
    return number;
}

std::vector<std::uint32_t> StackTable::python_frames(const Positions& python) {
    std::vector<std::uint32_t> numbers;
    numbers.reserve(python.size());
    for (const auto& position : python) {
        numbers.push_back(frame_number(position.hash, [&] {
            trace::Frame frame = python_.describe(position);
            const std::string name = frame.file;
            // The launcher may be in another folder.
            if (std::error_code problem; !name.starts_with('<'))
                frame.file = std::filesystem::absolute(name, problem);
            cells_.want(name, frame.file);
            return frame;
        }));
    }
    return numbers;
}

std::vector<std::uint32_t> StackTable::frames_of(const Positions& python) {
    const std::scoped_lock lock(mutex_);
    make_room();
    return python_frames(python);
}

std::uint32_t StackTable::number_of(std::span<const NativeStackReader::Link> native, const Positions& python,
                                    std::uint64_t hash) {
    if (native.empty() && python.empty()) return 0;
    const std::scoped_lock lock(mutex_);
    if (const auto known = stacks_.find(hash); known != stacks_.end()) return known->second;
    make_room();
    events::Stack stack{.number = ++last_number_, .python = python_frames(python)};
    for (const auto& link : native)
        stack.native.push_back(frame_number(link.address, [&] { return locate(link.address); }));
    stack_log_->add(stack);
    return stacks_[hash] = stack.number;
}

std::uint32_t StackTable::stack_of(std::span<const NativeStackReader::Link> native, const Positions& python) {
    std::uint64_t hash = 0;
    for (const auto& link : native) hash = mix(hash, link.address);
    return number_of(native, python, hash_of(hash, python));
}

std::uint32_t StackTable::current(ThreadPart& part, TracedThread& thread, Depth depth) {
    const auto* native = depth == Depth::whole ? &part.native.read() : nullptr;
    thread.python_state.store(python_.read(part.python), std::memory_order_relaxed);
    const std::uint64_t hash = hash_of(native != nullptr ? native->hash : 0, part.python);
    auto& recent = part.recent.at(hash % part.recent.size());
    if (recent.first != hash) {
        part.met_other_stack = true;
        using Links = std::span<const NativeStackReader::Link>;
        recent = {hash, number_of(native != nullptr ? Links(native->links) : Links(), part.python, hash)};
    }
    return recent.second;
}

}  // namespace pinscope::capture
