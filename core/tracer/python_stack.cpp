#include "core/tracer/python_stack.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "core/base/encoding.hpp"
#include "core/base/text.hpp"
#include "core/tracer/native_stack.hpp"

namespace pinscope::capture {

/// Offsets in the structs of a 64-bit build with the GIL. They hold within a minor version.
struct PythonStackReader::Layout {
    std::string_view version;
    std::size_t thread_frame;
    std::optional<std::size_t> c_frame_frame;  ///< Where the thread points to a _PyCFrame first.
    std::size_t frame_previous, frame_code, frame_instruction;
    std::optional<std::size_t> frame_owner;
    std::size_t code_file, code_first_line;
    std::optional<std::size_t> code_instructions;  ///< None where a frame holds an index, not a pointer.
    std::size_t ascii_header, compact_header;
};

namespace {

constexpr std::array<PythonStackReader::Layout, 5> python_layouts{{
    {"3.10.", 24, std::nullopt, 24, 32, 96, std::nullopt, 104, 40, std::nullopt, 48, 72},
    {"3.11.", 56, 8, 48, 32, 56, 69, 112, 72, 184, 48, 72},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 68, 192, 40, 56},
    {"3.13.", 72, std::nullopt, 8, 0, 56, 70, 112, 68, 200, 40, 56},
    {"3.14.", 72, std::nullopt, 8, 0, 56, 74, 112, 68, 208, 40, 56},
}};

// The same in every version.
constexpr std::size_t object_type = 8;
constexpr std::size_t object_length = 16;
constexpr std::size_t string_hash = 24;
constexpr std::size_t string_state = 32;
constexpr std::size_t name_after_file = 8;
constexpr std::uint8_t first_internal_owner = 3;
constexpr std::size_t most_python_frames = 128;

template <class Value = const std::byte*>
Value field(const std::byte* object, std::size_t offset) {
    Value value{};
    std::memcpy(&value, object + offset, sizeof value);
    return value;
}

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
    find_symbol(line_at_, "PyCode_Addr2Line");

    const std::string_view version = get_version();
    const auto* known = std::ranges::find_if(
        python_layouts, [&](const Layout& it) { return version.starts_with(it.version); });
    const bool is_free_threaded = contains(version, "free-threading");
    const bool is_release = version.find_first_not_of("0123456789.+") == version.find(' ');
    const bool has_usual_objects = !is_free_threaded && dlsym(RTLD_DEFAULT, "_Py_RefTotal") == nullptr;
    if (known != python_layouts.end() && is_release && has_usual_objects && thread_state_ && line_at_ &&
        code_type_) {
        layout_ = known;
    } else {
        unknown_version_ =
            std::string(version.substr(0, version.find(' '))) + (is_free_threaded ? " (free-threaded)" : "");
    }
}

void PythonStackReader::read(std::vector<Position>& positions) const {
    positions.clear();
    const std::byte* thread = layout_ != nullptr ? thread_state_() : nullptr;
    if (thread == nullptr) return;
    const Layout& at = *layout_;
    const std::byte* frame = field(thread, at.thread_frame);
    if (frame != nullptr && at.c_frame_frame) frame = field(frame, *at.c_frame_frame);

    for (; frame != nullptr && positions.size() < most_python_frames;
         frame = field(frame, at.frame_previous)) {
        if (at.frame_owner && field<std::uint8_t>(frame, *at.frame_owner) >= first_internal_owner) continue;
        // From 3.14 the low bits are a tag.
        const auto* code =
            std::bit_cast<const std::byte*>(field<std::uintptr_t>(frame, at.frame_code) & ~std::uintptr_t{7});
        if (code == nullptr || field<const void*>(code, object_type) != code_type_) continue;
        const auto offset = at.code_instructions
                                ? field(frame, at.frame_instruction) - (code + *at.code_instructions)
                                : 2 * std::ptrdiff_t{field<int>(frame, at.frame_instruction)};
        if (offset < 0) continue;

        std::uint64_t hash = mix(std::bit_cast<std::uint64_t>(code), static_cast<std::uint64_t>(offset));
        hash = mix(hash,
                   field<std::uint64_t>(code, at.code_file) ^ field<std::uint32_t>(code, at.code_first_line));
        hash = mix(hash, field<std::uint64_t>(field(code, at.code_file + name_after_file), string_hash));
        positions.push_back({.code = code, .offset = static_cast<int>(offset), .hash = hash});
    }
}

std::string PythonStackReader::text_of(const std::byte* string) const {
    const auto state = field<std::uint32_t>(string, string_state);
    const std::size_t width = (state >> 2U) & 7U;
    const bool is_compact = (state & 0x20U) != 0;
    if (!is_compact || width == 0 || width > 4) return "?";
    const std::byte* letters =
        string + ((state & 0x40U) != 0 ? layout_->ascii_header : layout_->compact_header);
    const auto length = std::min<std::size_t>(field<std::size_t>(string, object_length), 4096);
    std::string text;
    for (std::size_t at = 0; at < length; ++at) {
        std::uint32_t letter = 0;
        std::memcpy(&letter, letters + at * width, width);
        append_utf8(text, letter);
    }
    return text;
}

trace::Frame PythonStackReader::describe(const Position& position) const {
    return {.function = text_of(field(position.code, layout_->code_file + name_after_file)),
            .file = text_of(field(position.code, layout_->code_file)),
            .line = static_cast<std::uint32_t>(std::max(0, line_at_(position.code, position.offset)))};
}

}  // namespace pinscope::capture
