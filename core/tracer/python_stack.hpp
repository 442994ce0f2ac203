#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/model/stacks.hpp"

namespace pinscope::capture {

/// Reads the calling thread's CPython frames straight from memory. Most copies are made with the GIL
/// released, where the frame API crashes and taking the GIL can deadlock; a thread's own frames stand still
/// meanwhile.
class PythonStackReader {
public:
    struct Position {
        const std::byte* code = nullptr;
        int offset = 0;          ///< Of the instruction, in bytes.
        std::uint64_t hash = 0;  ///< Tells apart code objects that have had one address.
    };

    /// Looks for an interpreter in this process.
    PythonStackReader();

    /// The version of an interpreter whose frames cannot be read; otherwise empty.
    [[nodiscard]] const std::string& unknown_version() const { return unknown_version_; }

    /// Innermost first; none on a thread with no Python.
    void read(std::vector<Position>& positions) const;
    /// While the position is still on the stack.
    [[nodiscard]] trace::Frame describe(const Position& position) const;

    struct Layout;

private:
    [[nodiscard]] std::string text_of(const std::byte* string) const;

    const Layout* layout_ = nullptr;
    std::string unknown_version_;
    const std::byte* (*thread_state_)() = nullptr;
    int (*line_at_)(const std::byte* code, int offset) = nullptr;
    const void* code_type_ = nullptr;
};

}  // namespace pinscope::capture
