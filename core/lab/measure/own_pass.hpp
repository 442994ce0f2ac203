#pragma once

#include "core/lab/measure/own_arrays.hpp"
#include "core/lab/measure/own_program.hpp"
#include "core/lab/measure/phases.hpp"
#include "core/lab/measure/routed_memory.hpp"
#include "core/lab/measure/watchdog.hpp"

namespace pinscope::measure {

/// What all passes of a user's kernel at one size share.
struct OwnJob {
    Workbench* bench;
    const OwnProgram* program;
    Watchdog* watchdog;
    std::uint64_t n;
    std::vector<OwnArray> arrays{};
};

/// One trip of a user's data: up, through the kernel, and down. Whole, it is in order on one stream. In
/// pieces, each launch gets its piece's pointers and count, and the copies have streams of their own.
class OwnPass {
public:
    /// The memory has a route for each array, and is allocated.
    OwnPass(const OwnJob& job, const RoutedMemory& memory, std::size_t most_pieces = 1);

    [[nodiscard]] std::size_t pieces() const { return pieces_.size(); }

    /// Puts every buffer, on both sides, as it is before a first pass, and binds the globals.
    void reset() const;
    /// Modes share the module, so each points the globals at its own buffers before its turn.
    void bind_globals() const;
    void run(const Marks* marks = nullptr);
    lab::Phases split(Nanos whole);

    /// After a pass: describes the first element that is not that of the pageable run.
    [[nodiscard]] std::optional<std::string> wrong_result() const;

private:
    using Way = bool (lab::Argument::*)() const;

    struct Piece {
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        cuda::LaunchShape shape;
        std::vector<std::vector<std::byte>> parameters{};
        std::vector<void*> pointers{};
    };

    [[nodiscard]] Piece piece_of(std::uint64_t first, std::uint64_t last) const;
    /// An array's offset and length. One of a fixed length is in every piece whole.
    [[nodiscard]] std::pair<Bytes, Bytes> part_of(std::size_t array, const Piece& piece) const;
    void copy(Way way, const cuda::Stream& stream, const Piece& piece);
    [[nodiscard]] bool is_copied(Way way) const;

    const OwnJob* job_;
    std::span<const Route> routes_;
    std::vector<Piece> pieces_;
    cuda::Event handover_;
};

}  // namespace pinscope::measure
