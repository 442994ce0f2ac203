#include "core/lab/user_kernel/setup.hpp"

#include <fmt/format.h>

#include "core/base/encoding.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"
#include "core/io/native/json_fields.hpp"
#include "core/lab/user_kernel/source.hpp"

namespace pinscope::own {
namespace {

namespace fs = std::filesystem;

constexpr const char* version_key = "pinscope_setup";
constexpr int setup_version = 1;

/// A number where text is wanted, or a list where a comma would do, means the same.
std::string text_at(const nlohmann::json& fields, const char* key, const std::string& otherwise) {
    const auto as_text = [](const nlohmann::json& value) {
        return value.is_string() ? value.get<std::string>() : value.dump();
    };
    if (!fields.contains(key) || fields[key].is_null()) return otherwise;
    if (!fields[key].is_array()) return as_text(fields[key]);
    std::vector<std::string> parts;
    std::ranges::transform(fields[key], std::back_inserter(parts), as_text);
    return join(parts, ",");
}

Setup setup_from(const nlohmann::json& fields, const fs::path& folder) {
    if (!fields.contains(version_key))
        throw InputError(fmt::format("it has no \"{}\", and so is not a kernel's set-up", version_key));
    if (text_at(fields, version_key, "") != std::to_string(setup_version))
        throw InputError(fmt::format("its version is {}, and this pinscope reads {}: update pinscope",
                                     fields[version_key].dump(), setup_version));
    constexpr std::array keys{version_key, "source", "name",  "code",          "include_folder",
                              "entry",     "grid",   "block", "shared_memory", "time_limit",
                              "arguments", "modes",  "sizes"};
    for (const auto& item : fields.items()) {
        if (std::ranges::count(keys, item.key()) == 0)
            throw InputError(
                fmt::format("unknown key '{}': choose from {}", item.key(), fmt::join(keys, ", ")));
    }
    Setup setup;
    lab::OwnKernel& kernel = setup.kernel;
    if (fields.contains("source")) {
        kernel = from_file(setup.source = folder / fields["source"].get<std::string>());
    } else {
        kernel = {.name = text_at(fields, "name", kernel.name),
                  .code = fields.at("code"),
                  .folder = folder / text_at(fields, "include_folder", "")};
    }
    kernel.entry = text_at(fields, "entry", "");
    kernel.grid = text_at(fields, "grid", kernel.grid);
    kernel.block = text_at(fields, "block", kernel.block);
    if (const auto shared = text_at(fields, "shared_memory", "0"); shared != "0")
        kernel.shared_memory = parse_size(shared);
    if (fields.contains("time_limit")) kernel.time_limit = parse_duration(text_at(fields, "time_limit", ""));
    for (const auto& argument : fields.at("arguments"))
        kernel.arguments.push_back(lab::Argument::parse(argument.get<std::string>()));
    setup.modes = lab::parse_modes(text_at(fields, "modes", std::string(lab::default_modes)));
    setup.sizes = lab::parse_sizes(text_at(fields, "sizes", std::string(lab::default_sizes)));
    return setup;
}

}  // namespace

Setup load_setup(const fs::path& path) {
    const std::string text = as_plain_text(read_file(path));
    try {
        if (trim(text).empty()) throw InputError("it is empty");
        return format::read_json(text, "its JSON", [&](const nlohmann::json& fields) {
            return setup_from(fields, fs::absolute(path).parent_path());
        });
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
    }
}

void save_setup(const fs::path& path, const Setup& setup) {
    if (std::error_code problem; fs::is_regular_file(path, problem) && fs::file_size(path, problem) > 0 &&
                                 !contains(File::open(path).read_some(), fmt::format("\"{}\"", version_key)))
        throw InputError(path.string() + " exists already, and is not a set-up: choose another name");
    const lab::OwnKernel& kernel = setup.kernel;
    const auto relative = [&](const fs::path& target) {
        return fs::proximate(target, fs::absolute(path).parent_path()).string();
    };
    nlohmann::ordered_json fields{{version_key, setup_version}};
    if (!setup.source.empty()) fields["source"] = relative(setup.source);
    fields.update({{"entry", kernel.entry},
                   {"grid", kernel.grid},
                   {"block", kernel.block},
                   {"shared_memory", kernel.shared_memory.count},
                   {"time_limit", as_double(kernel.time_limit) / 1e9},
                   {"arguments", nlohmann::json::array()}});
    for (const auto& argument : kernel.arguments) fields["arguments"].push_back(argument.text());
    for (const lab::Mode mode : setup.modes) fields["modes"].push_back(lab::name(mode));
    for (const Bytes size : setup.sizes) fields["sizes"].push_back(size.count);
    if (setup.source.empty()) fields.update({{"name", kernel.name}, {"code", kernel.code}});
    if (setup.source.empty() && !kernel.folder.empty()) fields["include_folder"] = relative(kernel.folder);
    replace_file(path, format::dump(fields, 2) + '\n');
}

}  // namespace pinscope::own
