#include "core/model/lab/own_kernel.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope::lab {

std::vector<const Argument*> OwnKernel::leaves() const {
    std::vector<const Argument*> all;
    for (const Argument& argument : arguments) {
        for (const auto& leaf : argument.leaves()) all.push_back(leaf.first);
    }
    return all;
}

std::vector<const Argument*> OwnKernel::buffers() const {
    auto all = leaves();
    std::erase_if(all, [](const Argument* it) { return !it->is_buffer(); });
    return all;
}

std::uint64_t OwnKernel::count_for(Bytes size) const {
    return divide_up(size.count, buffers().at(0)->type->size.count);
}

void OwnKernel::validate() const {
    if (buffers().empty())
        throw InputError(
            "the kernel has no buffer, so nothing would cross the link: describe its arguments, as in "
            "in:float out:float count:int");
    if (std::ranges::count(buffers(), Mode::overlapped, &Argument::mode) > 0)
        throw InputError(
            "one buffer cannot be overlapped, since the whole pass is cut into pieces: pick overlapped among "
            "the modes");
    const auto check_extent = [](const char* what, const std::string& text) {
        try {
            parse_extent(text);
        } catch (const InputError& error) {
            throw InputError(fmt::format("in the {}, {}", what, error.what()));
        }
    };
    if (grid != "auto") check_extent("grid", grid);
    check_extent("block", block);
    double threads = 1;
    for (const Amount& length : parse_extent(block)) threads *= static_cast<double>(length.at(1));
    if (threads > 1024)
        throw InputError(fmt::format("the block has {} threads, and can have 1024 at most", threads));
    if (time_limit <= Nanos::zero()) throw InputError("the time limit must be more than 0");
}

std::optional<std::string> OwnKernel::why_not_in_pieces() const {
    const auto all = buffers();
    const auto grows = [](const Argument* it) { return it->length.is_of_n; };
    if (std::ranges::none_of(all, grows)) return "no buffer's length depends on n";
    if (std::ranges::none_of(all, &Argument::comes_down))
        return "it has no output, by which to check that pieces give the same result";
    if (std::ranges::any_of(all, [&](const Argument* it) { return grows(it) && !it->global.empty(); }))
        return "a global holds a buffer's address, which cannot change from piece to piece";
    if (std::ranges::any_of(parse_extent(block), &Amount::is_of_n)) return "its block depends on n";
    const bool counts = std::ranges::any_of(
        leaves(), [&](const Argument* it) { return it->role == Argument::Role::count && grows(it); });
    if (!counts && grid != "auto" && std::ranges::none_of(parse_extent(grid), &Amount::is_of_n))
        return "neither a count nor its grid depends on n, so it cannot be told to do a piece";
    return std::nullopt;
}

std::uint64_t OwnKernel::piece_alignment() const {
    // Keeps each piece's pointers aligned for the widest load, and the sum from overflowing.
    constexpr std::uint64_t widest_load = 16;
    constexpr std::uint64_t most = std::uint64_t{1} << 31U;
    std::uint64_t alignment = 1;
    const auto include = [&](std::uint64_t factor) {
        alignment = std::min(std::lcm(alignment, std::min(factor, most)), most);
    };
    for (const Argument* leaf : leaves())
        include(leaf->length.divisor * (leaf->is_buffer() ? widest_load : 1));
    for (const Amount& length : parse_extent(block)) include(length.at(1));
    if (grid == "auto") return alignment;
    for (const Amount& length : parse_extent(grid)) include(length.divisor);
    return alignment;
}

std::string KernelFacts::summary() const {
    return fmt::format(
        "{}: {}, {}", name, registers ? counted(*registers, "register", "registers") : "registers unknown",
        instructions ? counted(*instructions, "instruction", "instructions") : "instructions unknown");
}

}  // namespace pinscope::lab
