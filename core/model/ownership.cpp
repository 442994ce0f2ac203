#include "core/model/ownership.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>

#include "core/base/text.hpp"

namespace pinscope::trace {
namespace {

constexpr std::array<std::pair<std::string_view, Framework>, 9> framework_folders{{
    {"pycuda", Framework::pycuda},
    {"torch", Framework::pytorch},
    {"cupy", Framework::cupy},
    {"cupyx", Framework::cupy},
    {"cupy_backends", Framework::cupy},
    {"numba", Framework::numba},
    {"numba_cuda", Framework::numba},
    {"jax", Framework::jax},
    {"jaxlib", Framework::jax},
}};

bool holds_any(std::string_view path, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(path, part); });
}

/// The rest of a path that is in an installation's folder of packages.
std::optional<std::string_view> within_packages(std::string_view path) {
    for (const std::string_view folder : {"site-packages/", "dist-packages/"}) {
        const auto at = path.rfind(folder);
        if (at != std::string_view::npos) return path.substr(at + folder.size());
    }
    return std::nullopt;
}

std::optional<std::string_view> installed_package(std::string_view path) {
    const auto rest = within_packages(path);
    return rest ? std::optional(rest->substr(0, rest->find('/'))) : std::nullopt;
}

Owner owner_of_package(std::string_view name) {
    return is_framework_package(name) ? Owner::framework : Owner::library;
}

}  // namespace

Framework framework_at(std::string_view path) {
    // An environment's own folder may have a framework's name.
    const auto parts = split(within_packages(path).value_or(path), '/');
    for (const auto part : std::views::reverse(parts)) {
        const auto* known =
            std::ranges::find(framework_folders, part, [](const auto& entry) { return entry.first; });
        if (known != framework_folders.end()) return known->second;
        if (part.starts_with("libtorch") || part.starts_with("libc10")) return Framework::pytorch;
        if (part.starts_with("xla_cuda")) return Framework::jax;
    }
    return Framework::cpp;
}

bool is_framework_package(std::string_view name) {
    constexpr std::array<std::string_view, 8> helpers{"cuda",    "nvidia",      "triton",     "numpy",
                                                      "pytools", "jax_plugins", "tensorflow", "nvtx"};
    return framework_at(name) != Framework::cpp || std::ranges::count(helpers, name) > 0;
}

Owner owner_of_python_file(std::string_view path) {
    if (const auto package = installed_package(path)) return owner_of_package(*package);
    // The prompt has no file, and is the user's all the same.
    if (path == "<stdin>" || path.starts_with("<python-input") || path.starts_with("<ipython-input") ||
        path.starts_with("<timed "))
        return Owner::user;
    if (path.starts_with('<') || holds_any(path, {"/lib/python3", "/lib64/python3"})) return Owner::system;
    return holds_any(path, {"/torchinductor_", "/.triton/"}) ? Owner::framework : Owner::user;
}

Owner owner_of_native_code(std::string_view module, std::string_view source) {
    const auto name = base_name(module);
    if (holds_any(name,
                  {"libcuda.so", "libcupti", "libpinscope-inject", "libpinscope-guard", "libpinscope-boost"}))
        return Owner::driver;
    if (const auto package = installed_package(module)) return owner_of_package(*package);
    if (name.starts_with("python") ||
        holds_any(module, {"/lib/python3", "/libpython3", "/libffi", "/libboost", "/libstdc++"}) ||
        module.starts_with("/usr/lib") || module.starts_with("/lib") || name.starts_with("linux-vdso")) {
        return Owner::system;
    }
    if (holds_any(name, {"libcudart", "libcublas", "libcudnn", "libnccl", "libtorch", "libc10"}))
        return Owner::framework;
    if (source.starts_with("/usr/include") || holds_any(source, {"/include/c++/", "/lib/gcc/", "/sysdeps/"}))
        return Owner::system;
    const bool is_toolkit =
        holds_any(source, {"-linux/include/", "/cuda/include/", "/thrust/", "/cub/", "cudafe1.stub"});
    return is_toolkit || installed_package(source) ? Owner::framework : Owner::user;
}

}  // namespace pinscope::trace
