#include "core/base/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

namespace pinscope {

SharedLibrary::SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) problem_ = dlerror();
}

std::filesystem::path SharedLibrary::folder() const {
    const link_map* loaded = nullptr;
    if (handle_ == nullptr || dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return {};
    return std::filesystem::path(loaded->l_name).parent_path();
}

void SharedLibrary::load_companion(const std::string& name) const {
    dlopen((folder() / name).c_str(), RTLD_LAZY | RTLD_LOCAL);
}

void* SharedLibrary::address_of(const char* name) const {
    return handle_ != nullptr ? dlsym(handle_, name) : nullptr;
}

}  // namespace pinscope
