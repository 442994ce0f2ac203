#include "core/remote/messages.hpp"

#include <fcntl.h>

namespace pinscope::remote {
namespace {

std::filesystem::path home_folder() {
    const char* home = std::getenv("HOME");
    return home != nullptr && *home != '\0' ? home : "/";
}

/// No shell reads these, and the near one would have put its own home there.
std::string with_home(const std::string& path) {
    return path == "~" || path.starts_with("~/") ? home_folder().string() + path.substr(1) : path;
}

}  // namespace

format::Chunk message(const char* kind, const json& content, std::uint32_t channel) {
    format::Chunk chunk{.tag = kind, .channel = channel};
    json::to_cbor(content, chunk.payload);
    return chunk;
}

json content_of(const format::Chunk& chunk) {
    return json::from_cbor(chunk.payload);
}

void send_file(Link& link, const std::filesystem::path& name, const File& source,
               const std::function<void()>& between_parts) {
    // The last part is empty, so that an empty file is made too.
    for (bool has_more = true; has_more;) {
        const std::string part = source.read_some();
        has_more = !part.empty();
        link.send(message(tag::file, {{"name", name.string()}, {"part", part}}));
        if (between_parts) between_parts();
    }
}

void keep_file(const format::Chunk& part, const std::filesystem::path& folder) {
    const json content = content_of(part);
    const auto name = std::filesystem::path(content.at("name").get<std::string>()).lexically_normal();
    if (name.empty() || name.is_absolute() || *name.begin() == "..")
        throw InputError("the other machine sent a file named '" + name.string() + "'");
    std::filesystem::create_directories((folder / name).parent_path());
    const File file = File::create(folder / name);
    fcntl(file.descriptor(), F_SETFL, O_APPEND);
    file.write(content.at("part").get<std::string>());
}

FarCommand FarCommand::from(const Command& command) {
    FarCommand far{command.arguments, command.environment, command.folder, {}};
    std::error_code problem;
    const auto own = std::filesystem::current_path(problem);
    const auto in_home = own.lexically_relative(std::filesystem::weakly_canonical(home_folder(), problem));
    if (!in_home.empty() && *in_home.begin() != "..") far.likely_folders.push_back(in_home);
    far.likely_folders.insert(far.likely_folders.end(), {own, "."});
    return far;
}

Command FarCommand::here() const {
    Command command{.arguments = arguments, .environment = environment, .own_process_group = true};
    command.arguments.at(0) = with_home(arguments.at(0));
    for (const std::string& place : folder.empty() ? likely_folders : std::vector{folder}) {
        std::error_code problem;
        command.folder = std::filesystem::canonical(home_folder() / with_home(place), problem);
        if (std::filesystem::is_directory(command.folder, problem)) return command;
    }
    throw InputError("there is no folder '" + (folder.empty() ? home_folder().string() : folder) + "'");
}

}  // namespace pinscope::remote
