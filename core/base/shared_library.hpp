#pragma once

#include <filesystem>
#include <string>

namespace pinscope {

/// A library loaded at run time. It stays loaded: NVIDIA's libraries start threads and cannot be unloaded.
class SharedLibrary {
public:
    explicit SharedLibrary(const std::string& name);

    explicit operator bool() const { return handle_ != nullptr; }

    /// The loader's words, when loading failed.
    [[nodiscard]] const std::string& problem() const { return problem_; }

    /// Null if the library, or this version of it, lacks the function.
    template <class Function>
    [[nodiscard]] Function* find(const char* name) const {
        return reinterpret_cast<Function*>(address_of(name));
    }

    /// Where the loader found it.
    [[nodiscard]] std::filesystem::path folder() const;

    /// NVIDIA's libraries load their companions by name, which fails in a toolkit that is not on the loader's
    /// path, unless the companion is loaded already.
    void load_companion(const std::string& name) const;

private:
    [[nodiscard]] void* address_of(const char* name) const;

    void* handle_;
    std::string problem_;
};

}  // namespace pinscope
