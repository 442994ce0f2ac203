#include "core/tracer/stacks/python_stack.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "core/base/encoding.hpp"
#include "core/base/text.hpp"
#include "core/base/thread_id.hpp"
#include "core/tracer/careful_read.hpp"
#include "core/tracer/stacks/native_stack.hpp"
#include "core/tracer/stacks/python_lines.hpp"

namespace pinscope::capture {

/// Offsets in the structs of a 64-bit build with the GIL. They hold within a minor version.
struct PythonStackReader::Layout {
    std::string_view version;
    std::size_t thread_frame;
    std::optional<std::size_t> c_frame_frame;  ///< Where the thread points to a _PyCFrame first.
    std::size_t frame_previous, frame_code, frame_instruction;
    std::optional<std::size_t> frame_owner;
    std::size_t code_file, code_first_line, code_lines;
    std::optional<std::size_t> code_instructions;  ///< None where a frame holds an index, not a pointer.
    std::size_t ascii_header, compact_header;
};

namespace {

constexpr std::array<PythonStackReader::Layout, 5> python_layouts{{
    {"3.10.", 24, std::nullopt, 24, 32, 96, std::nullopt, 104, 40, 120, std::nullopt, 48, 72},
    {"3.11.", 56, 8, 48, 32, 56, 69, 112, 72, 136, 184, 48, 72},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 68, 136, 192, 40, 56},
    {"3.13.", 72, std::nullopt, 8, 0, 56, 70, 112, 68, 136, 200, 40, 56},
    {"3.14.", 72, std::nullopt, 8, 0, 56, 74, 112, 68, 136, 208, 40, 56},
}};

// The same in every version.
constexpr std::size_t object_type = 8;
constexpr std::size_t object_length = 16;
constexpr std::size_t string_hash = 24;
constexpr std::size_t string_state = 32;
constexpr std::size_t bytes_content = 32;
constexpr std::size_t name_after_file = 8;
constexpr std::uint8_t first_internal_owner = 3;
constexpr Bytes largest_line_table = 1_MiB;

struct OwnMemory {
    template <class Value = const std::byte*>
    static Value get(const std::byte* object, std::size_t offset) {
        Value value{};
        std::memcpy(&value, object + offset, sizeof value);
        return value;
    }
};

template <class Function>
void find_symbol(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

PythonStackReader::PythonStackReader() : code_type_(dlsym(RTLD_DEFAULT, "PyCode_Type")) {
    const char* (*get_version)() = nullptr;
    find_symbol(get_version, "Py_GetVersion");
    if (get_version == nullptr) return;
    find_symbol(thread_state_, "PyGILState_GetThisThreadState");

    const std::string_view version = get_version();
    const auto* known = std::ranges::find_if(
        python_layouts, [&](const Layout& it) { return version.starts_with(it.version); });
    const bool is_free_threaded = contains(version, "free-threading");
    const bool is_release = version.find_first_not_of("0123456789.+") == version.find(' ');
    const bool has_usual_objects = !is_free_threaded && dlsym(RTLD_DEFAULT, "_Py_RefTotal") == nullptr;
    if (known != python_layouts.end() && is_release && has_usual_objects && thread_state_ && code_type_) {
        layout_ = known;
    } else {
        unknown_version_ =
            std::string(version.substr(0, version.find(' '))) + (is_free_threaded ? " (free-threaded)" : "");
    }
}

std::uint64_t PythonStackReader::hash_code(auto& memory, const std::byte* code) const {
    const Layout& at = *layout_;
    if (memory.template get<const void*>(code, object_type) != code_type_) return 0;
    const std::uint64_t hash = mix(std::bit_cast<std::uint64_t>(code),
                                   memory.template get<std::uint64_t>(code, at.code_file) ^
                                       memory.template get<std::uint32_t>(code, at.code_first_line));
    const std::byte* name = memory.get(code, at.code_file + name_after_file);
    return mix(hash, memory.template get<std::uint64_t>(name, string_hash)) | 1U;
}

void PythonStackReader::walk(auto& memory, const std::byte* thread, Positions& positions,
                             auto hash_of) const {
    const Layout& at = *layout_;
    const std::byte* frame = memory.get(thread, at.thread_frame);
    if (frame != nullptr && at.c_frame_frame) frame = memory.get(frame, *at.c_frame_frame);

    // The frames first and at once, while they are as the thread left them.
    for (std::size_t steps = 0; frame != nullptr && steps < 2 * most_frames && positions.size() < most_frames;
         ++steps, frame = memory.get(frame, at.frame_previous)) {
        if (at.frame_owner &&
            memory.template get<std::uint8_t>(frame, *at.frame_owner) >= first_internal_owner)
            continue;
        // From 3.14 the low bits are a tag.
        const auto code = memory.template get<std::uint64_t>(frame, at.frame_code) & ~std::uint64_t{7};
        const auto offset =
            at.code_instructions
                ? static_cast<std::int64_t>(memory.template get<std::uint64_t>(frame, at.frame_instruction) -
                                            code - *at.code_instructions)
                : 2 * std::int64_t{memory.template get<int>(frame, at.frame_instruction)};
        if (code != 0 && offset >= 0)
            positions.push_back({.code = std::bit_cast<const std::byte*>(code), .offset = offset});
    }
    for (Position& position : positions) {
        const std::uint64_t code = hash_of(position.code);
        position.hash = code != 0 ? mix(code, static_cast<std::uint64_t>(position.offset)) : 0;
    }
    std::erase_if(positions, [](const Position& position) { return position.hash == 0; });
}

const std::byte* PythonStackReader::read(Positions& positions) const {
    positions.clear();
    const std::byte* thread = layout_ != nullptr ? thread_state_() : nullptr;
    OwnMemory memory;
    if (thread != nullptr)
        walk(memory, thread, positions, [&](const std::byte* code) { return hash_code(memory, code); });
    return thread;
}

void PythonStackReader::read_other(const TracedThread& thread, KnownCode& known, Positions& positions) const {
    positions.clear();
    const std::byte* state = thread.python_state.load(std::memory_order_relaxed);
    if (state == nullptr) return;
    CarefulMemory memory;
    // It may be another thread's by now. It names its thread early on, at a place that differs by version.
    const auto words = memory.get<std::array<pthread_t, 32>>(state, 0);
    if (std::ranges::count(words, thread.handle) == 0) return;
    walk(memory, state, positions, [&](const std::byte* code) {
        const auto [entry, is_new] = known.try_emplace(code);
        return is_new ? entry->second = hash_code(memory, code) : entry->second;
    });
    for (Position& position : positions) position.is_own = false;
}

bool PythonStackReader::is_pythons(const Positions& positions) const {
    if (!can_read()) return false;
    if (std::cmp_equal(thread_id(), getpid()) || positions.size() == most_frames) return true;
    return !positions.empty() && describe(positions.back()).function == "_bootstrap";
}

std::string PythonStackReader::text_of(auto& memory, const std::byte* string) const {
    const auto state = memory.template get<std::uint32_t>(string, string_state);
    const std::size_t width = (state >> 2U) & 7U;
    const bool is_compact = (state & 0x20U) != 0;
    if (!is_compact || width == 0 || width > 4) return "?";
    const std::size_t header = (state & 0x40U) != 0 ? layout_->ascii_header : layout_->compact_header;
    const auto length = std::min<std::size_t>(memory.template get<std::size_t>(string, object_length), 4096);
    std::string text;
    for (std::size_t at = 0; at < length; ++at) {
        std::uint32_t letter = 0;
        for (std::size_t part = width; part-- > 0;)
            letter = (letter << 8U) | memory.template get<std::uint8_t>(string, header + at * width + part);
        append_utf8(text, letter);
    }
    return text;
}

trace::Frame PythonStackReader::describe(auto& memory, const Position& position) const {
    const Layout& at = *layout_;
    const auto first_line = memory.template get<std::int32_t>(position.code, at.code_first_line);
    const std::byte* file = memory.get(position.code, at.code_file);
    const std::byte* name = memory.get(position.code, at.code_file + name_after_file);
    const std::byte* lines = memory.get(position.code, at.code_lines);
    std::vector<std::uint8_t> table(std::min<std::size_t>(
        memory.template get<std::size_t>(lines, object_length), largest_line_table.count));
    for (std::size_t byte = 0; byte < table.size(); ++byte)
        table[byte] = memory.template get<std::uint8_t>(lines, bytes_content + byte);
    const auto line = (at.code_instructions ? line_in_locations : line_in_pairs)(table, position.offset);
    return {.function = text_of(memory, name),
            .file = text_of(memory, file),
            .line = line ? static_cast<std::uint32_t>(std::max<std::int64_t>(0, first_line + *line)) : 0};
}

trace::Frame PythonStackReader::describe(const Position& position) const {
    if (OwnMemory memory; position.is_own) return describe(memory, position);
    CarefulMemory memory;
    return describe(memory, position);
}

}  // namespace pinscope::capture
