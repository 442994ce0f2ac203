#pragma once

#include <filesystem>

#include "core/analysis/analysis.hpp"

namespace pinscope::report {

std::string as_text(const analysis::Analysis& analysis);
std::string as_json(const analysis::Analysis& analysis);
std::string as_csv(const analysis::Analysis& analysis);

struct Format {
    std::string_view name;
    std::string_view extension;
    std::string (*render)(const analysis::Analysis&);
};

std::span<const Format> formats();

/// Throws InputError, listing the valid names.
const Format& format_named(std::string_view name);

/// By the file's extension; text if it says nothing.
const Format& format_for(std::string_view path);

/// Replaces an earlier report, never a .pinscope file. A failure leaves the earlier file whole.
void write(const std::filesystem::path& path, std::string_view content);

}  // namespace pinscope::report
