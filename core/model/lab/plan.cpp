#include "core/model/lab/plan.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/base/names.hpp"
#include "core/base/units.hpp"

namespace pinscope::lab {
namespace {

/// `expand` turns one item of the list into values.
template <class Value>
std::vector<Value> parse_list(std::string_view text, auto expand) {
    std::vector<Value> values;
    const auto add = [&](std::string_view item) {
        for (const Value& value : expand(item)) {
            if (std::ranges::find(values, value) == values.end()) values.push_back(value);
        }
    };
    for (const auto item : split(text, ',')) {
        if (!trim(item).empty()) add(trim(item));
    }
    if (values.empty()) add(text);  // Fails, with the message that says what is valid.
    return values;
}

std::uint64_t parse_factor(std::string_view text) {
    const std::string digits(trim(text));
    const char* last = digits.data() + digits.size();
    std::uint64_t factor = 0;
    const auto [end, problem] = std::from_chars(digits.data(), last, factor);
    if (problem != std::errc() || end != last || factor < 2 || factor > 1024) {
        throw InputError(
            fmt::format("the step '{}' is not a whole number from 2 to 1024, as in 1M..64M:2", text));
    }
    return factor;
}

std::vector<Bytes> expand_sizes(std::string_view item) {
    const auto dots = item.find("..");
    if (dots == std::string_view::npos) return {parse_size(item)};
    const auto rest = item.substr(dots + 2);
    const auto colon = rest.find(':');
    if (trim(item.substr(0, dots)).empty() || trim(rest.substr(0, colon)).empty()) {
        throw InputError(fmt::format("the range '{}' needs both ends, as in 4K..256M", item));
    }
    return size_range(parse_size(item.substr(0, dots)), parse_size(rest.substr(0, colon)),
                      colon == std::string_view::npos ? 4 : parse_factor(rest.substr(colon + 1)));
}

}  // namespace

std::string Case::mode_label() const {
    return download_mode ? fmt::format("{} / {}", name(mode), name(*download_mode)) : std::string(name(mode));
}

std::string Case::label() const {
    return fmt::format("{}, {}, {}", kernel, mode_label(), format_bytes(size));
}

std::vector<Case> Plan::cases() const {
    std::vector<Case> all;
    for (const auto& kernel : kernels) {
        for (const Bytes size : sizes) {
            for (const Mode mode : modes) {
                all.push_back({.kernel = kernel, .mode = mode, .download_mode = download_mode, .size = size});
            }
        }
    }
    return all;
}

Plan default_plan() {
    return {.kernels = parse_kernels(default_kernels),
            .modes = parse_modes(default_modes),
            .sizes = parse_sizes(default_sizes)};
}

Plan plan_for(OwnKernel kernel, std::vector<Mode> modes, std::vector<Bytes> sizes) {
    kernel.validate();
    if (modes.empty()) throw InputError("pick at least one mode");
    const auto obstacle = kernel.why_not_in_pieces();
    if (obstacle) std::erase(modes, Mode::overlapped);
    if (const auto buffers = kernel.buffers();
        std::ranges::all_of(buffers, [](const Argument* it) { return it->mode.has_value(); }))
        modes = {buffers.front()->mode.value()};
    if (modes.empty()) throw InputError("this kernel cannot be overlapped: " + obstacle.value());
    return {.kernels = {kernel.label()},
            .modes = std::move(modes),
            .sizes = std::move(sizes),
            .own = std::move(kernel)};
}

std::optional<std::string> left_out_of(const OwnKernel& kernel, const std::vector<Mode>& modes) {
    const auto obstacle = kernel.why_not_in_pieces();
    if (!obstacle || std::ranges::count(modes, Mode::overlapped) == 0) return std::nullopt;
    return "overlapped is left out: " + *obstacle;
}

const kernels::KernelInfo& kernel_named(std::string_view text) {
    static const auto catalog = kernels::catalog();
    return find_by_name(catalog, text, "kernel");
}

std::vector<std::string> parse_kernels(std::string_view text) {
    return parse_list<std::string>(text, [](std::string_view item) {
        if (lower(item) != "all") return std::vector{std::string(kernel_named(item).name)};
        std::vector<std::string> names;
        for (const auto& kernel : kernels::catalog()) names.emplace_back(kernel.name);
        return names;
    });
}

std::vector<Mode> parse_modes(std::string_view text) {
    return parse_list<Mode>(text, [](std::string_view item) {
        if (lower(item) != "all") return std::vector{parse_mode(item)};
        std::vector<Mode> modes;
        for (const auto& mode : all_modes()) modes.push_back(mode.mode);
        return modes;
    });
}

std::vector<Bytes> parse_sizes(std::string_view text) {
    auto sizes = parse_list<Bytes>(text, expand_sizes);
    std::ranges::sort(sizes);
    return sizes;
}

std::vector<Bytes> size_range(Bytes first, Bytes last, std::uint64_t factor) {
    if (first > last) {
        throw InputError(fmt::format("the range from {} to {} runs backwards: put the smaller size first",
                                     format_bytes(first), format_bytes(last)));
    }
    std::vector<Bytes> sizes;
    for (Bytes size = std::max(first, 1_B); size < last; size = size * factor) sizes.push_back(size);
    sizes.push_back(last);
    return sizes;
}

}  // namespace pinscope::lab
