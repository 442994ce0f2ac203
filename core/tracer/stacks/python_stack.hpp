#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/tracer/traced_thread.hpp"

namespace pinscope::capture {

/// Reads CPython's frames straight from memory. Most copies are made with the GIL released, where the frame
/// API crashes and taking the GIL can deadlock.
///
/// The calling thread's own frames stand still. Another thread's do not, and may be freed: they are read
/// through the kernel, which fails where a plain read would crash. If that thread runs, its stack may come
/// out a few microseconds old in part.
class PythonStackReader {
public:
    struct Position {
        const std::byte* code = nullptr;
        std::int64_t offset = 0;  ///< Of the instruction, in bytes.
        std::uint64_t hash = 0;   ///< Tells apart code objects that have had one address.
        bool is_own = true;       ///< It is on the calling thread's stack.
    };
    using Positions = std::vector<Position>;  ///< Innermost first.
    /// Hashes of code objects. Its owner clears it now and then, since their addresses are used again.
    using KnownCode = std::unordered_map<const std::byte*, std::uint64_t>;

    static constexpr std::size_t most_frames = 128;

    /// Looks for an interpreter in this process.
    PythonStackReader();

    [[nodiscard]] bool can_read() const { return layout_ != nullptr; }
    /// The version of an interpreter whose frames cannot be read; otherwise empty.
    [[nodiscard]] const std::string& unknown_version() const { return unknown_version_; }

    /// The calling thread's, of which there are none if it has no Python. Returns its state in Python.
    const std::byte* read(Positions& positions) const;
    void read_other(const TracedThread& thread, KnownCode& known, Positions& positions) const;
    /// Whether the calling thread, which has this stack, is the main one or was started by `threading`.
    [[nodiscard]] bool is_pythons(const Positions& positions) const;
    /// An own position must still be on the stack.
    [[nodiscard]] trace::Frame describe(const Position& position) const;

    struct Layout;

private:
    void walk(auto& memory, const std::byte* thread, Positions& positions, auto hash_of) const;
    /// 0 if it is no code object.
    std::uint64_t hash_code(auto& memory, const std::byte* code) const;
    std::string text_of(auto& memory, const std::byte* string) const;
    trace::Frame describe(auto& memory, const Position& position) const;

    const Layout* layout_ = nullptr;
    std::string unknown_version_;
    const std::byte* (*thread_state_)() = nullptr;
    const void* code_type_ = nullptr;
};

}  // namespace pinscope::capture
