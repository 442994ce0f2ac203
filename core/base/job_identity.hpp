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

/// The number that begins the first of these variables to have one.
inline std::optional<std::uint32_t> number_from(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        const char* value = std::getenv(variable);
        std::uint32_t number = 0;
        if (value != nullptr &&
            std::from_chars(value, value + std::string_view(value).size(), number).ec == std::errc())
            return number;
    }
    return std::nullopt;
}

// As torchrun, Open MPI, MPICH or Slurm gave them; the innermost launcher comes first.

inline std::optional<std::uint32_t> job_rank() {
    return number_from({"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"});
}

inline std::optional<std::uint32_t> ranks_on_this_machine() {
    return number_from(
        {"LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"});
}

}  // namespace pinscope
