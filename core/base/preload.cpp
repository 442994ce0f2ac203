#include "core/base/preload.hpp"

#include <cstdlib>

namespace pinscope {
namespace {

void add_to_list(Command& command, const char* variable, const std::string& value, PreloadOrder order) {
    const char* inherited = std::getenv(variable);
    auto& all =
        command.environment.try_emplace(variable, inherited != nullptr ? inherited : "").first->second;
    const std::string colon = all.empty() ? "" : ":";
    all = order == PreloadOrder::first ? value + colon + all : all + colon + value;
}

}  // namespace

bool can_be_preloaded(const std::filesystem::path& library) {
    return library.native().find_first_of(" :") == std::string::npos;
}

void preload(Command& command, const std::filesystem::path& library, PreloadOrder order) {
    add_to_list(command, "LD_PRELOAD", library, order);
    // Otherwise a program with the address sanitizer refuses to start behind another library.
    add_to_list(command, "ASAN_OPTIONS", "verify_asan_link_order=0", PreloadOrder::first);
}

}  // namespace pinscope
