#pragma once

#include <filesystem>

#include "core/model/lab/plan.hpp"

// A kernel's set-up as a small JSON file: see docs/own-kernels.md. Both throw InputError.
namespace pinscope::own {

struct Setup {
    lab::OwnKernel kernel{};
    std::filesystem::path source{};  ///< The file that holds the code; empty if the set-up holds it itself.
    std::vector<lab::Mode> modes{};
    std::vector<Bytes> sizes{};
};

Setup load_setup(const std::filesystem::path& path);
/// Replaces an earlier set-up, and no other file.
void save_setup(const std::filesystem::path& path, const Setup& setup);

}  // namespace pinscope::own
