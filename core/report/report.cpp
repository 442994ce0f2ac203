#include "core/report/report.hpp"

#include "core/base/file.hpp"
#include "core/base/names.hpp"
#include "core/format/pinscope_file.hpp"

namespace pinscope::report {
namespace {

constexpr std::array<Format, 3> all{
    {{"text", ".txt", as_text}, {"json", ".json", as_json}, {"csv", ".csv", as_csv}}};

}  // namespace

std::span<const Format> formats() {
    return all;
}

const Format& format_named(std::string_view name) {
    return find_by_name(all, name, "format");
}

const Format& format_for(std::string_view path) {
    for (const Format& format : all) {
        if (lower(path).ends_with(format.extension)) return format;
    }
    return all.front();
}

void write(const std::filesystem::path& path, std::string_view content) {
    if (format::is_pinscope_file(path)) {
        throw InputError(path.string() +
                         " holds measurements, and a report would replace them: choose another name");
    }
    replace_file(path, content);
}

}  // namespace pinscope::report
