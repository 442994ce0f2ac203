#pragma once

#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <optional>
#include <string>

// Where this process stands in a job of many.
namespace pinscope {

inline std::string host_name() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

/// As torchrun, Open MPI, MPICH or Slurm gave it; the innermost launcher comes first.
inline std::optional<std::uint32_t> job_rank() {
    for (const char* variable : {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        const char* value = std::getenv(variable);
        std::uint32_t rank = 0;
        if (value != nullptr &&
            std::from_chars(value, value + std::string_view(value).size(), rank).ec == std::errc())
            return rank;
    }
    return std::nullopt;
}

}  // namespace pinscope
