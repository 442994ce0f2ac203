#include "core/lab/user_kernel/ptx.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "core/lab/user_kernel/signature.hpp"

namespace pinscope::compile {
namespace {

constexpr std::string_view entry_mark = ".entry";

std::string_view symbol_after(std::string_view ptx, std::size_t mark) {
    const auto rest = trim(ptx.substr(mark + entry_mark.size()));
    return rest.substr(0, rest.find_first_of("( \t\r\n{"));
}

}  // namespace

std::vector<lab::KernelFacts> kernels_in_ptx(std::string_view ptx) {
    std::vector<lab::KernelFacts> kernels;
    for (auto at = ptx.find(entry_mark); at != std::string_view::npos; at = ptx.find(entry_mark, at + 1)) {
        const std::string symbol(symbol_after(ptx, at));
        kernels.push_back({.name = short_function_name(symbol),
                           .symbol = symbol,
                           .parameter_sizes = own::parameter_sizes_in(ptx.substr(at))});
    }
    return kernels;
}

std::string ptx_of_entry(std::string_view ptx, const std::string& symbol) {
    auto start = ptx.find(entry_mark);
    while (start != std::string_view::npos && symbol_after(ptx, start) != symbol)
        start = ptx.find(entry_mark, start + 1);
    if (start == std::string_view::npos) return {};
    std::string text;
    std::ptrdiff_t depth = 0;
    for (const auto line : split(ptx.substr(start), '\n')) {
        if (trim(line).empty()) continue;
        for (const char letter : line.substr(0, line.find_last_not_of(" \t\r") + 1))
            text += letter == '\t' ? std::string("  ") : std::string(1, letter);
        depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
        if (depth <= 0 && contains(line, "}")) break;
        text += '\n';
    }
    return text;
}

bool has_an_effect(std::string_view entry) {
    for (const auto line : split(entry, '\n')) {
        for (const auto word : split(line, ' ')) {
            const auto starts_with = [&](std::string_view start) { return word.starts_with(start); };
            const bool is_private = contains(word, ".local") || contains(word, ".param") ||
                                    (contains(word, ".shared") && !contains(word, ".global"));
            constexpr std::array effects{"st.",       "atom.",  "red.",         "call",       "sust.",
                                         "sured.",    "cp.",    "wmma.store",   "multimem.",  "trap",
                                         "nanosleep", "%clock", "%globaltimer", "ld.volatile"};
            if (!is_private && std::ranges::any_of(effects, starts_with)) return true;
        }
    }
    return false;
}

std::vector<std::size_t> unread_pointers(const lab::KernelFacts& facts) {
    std::vector<std::size_t> unread;
    const std::string_view ptx = facts.ptx;
    const auto body = ptx.substr(std::min(ptx.find('{'), ptx.size()));
    const auto declarations = split(ptx.substr(0, ptx.find(')')), ',');
    for (std::size_t index = 0; index < declarations.size(); ++index) {
        const auto declaration = trim(declarations[index]);
        const std::string name(declaration.substr(declaration.rfind(' ') + 1));
        const bool is_read = std::ranges::any_of(std::array{']', '+', ';'},
                                                 [&](char next) { return contains(body, name + next); });
        if (contains(declaration, ".u64 ") && !is_read) unread.push_back(index);
    }
    return unread;
}

}  // namespace pinscope::compile
