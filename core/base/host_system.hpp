#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"

namespace pinscope {

/// What Linux says of the host, from /proc and /sys under `root`.
class HostSystem {
public:
    explicit HostSystem(std::filesystem::path root = "/") : root_(std::move(root)) {}

    /// The least of what the machine and this process's control groups still allow.
    [[nodiscard]] std::optional<Bytes> available_memory() const;
    /// The cores' worth of time that its control groups allow; none if they set no quota.
    [[nodiscard]] std::optional<double> cpu_quota() const;
    /// Whether this process's `cores`, of the machine's, are all seen to have work at this moment.
    [[nodiscard]] bool are_all_busy(std::size_t cores, std::size_t machines_cores) const;
    [[nodiscard]] std::string cpu_model() const;
    [[nodiscard]] std::optional<int> numa_node(const std::string& pci_address) const;
    [[nodiscard]] std::vector<int> cores_near(const std::string& pci_address) const;

    /// A PCIe link's generation and lanes. `which` is "current" or "max".
    [[nodiscard]] std::optional<std::pair<int, int>> link(const std::string& pci_address,
                                                          const std::string& which) const;

private:
    [[nodiscard]] std::string read(const std::filesystem::path& path) const;
    struct Group {
        std::filesystem::path folder;
        bool is_version_2 = false;
    };

    /// This process's control groups for one controller, and all above them.
    [[nodiscard]] std::vector<Group> groups_for(const std::string& controller) const;
    [[nodiscard]] std::optional<Bytes> room_in(const Group& limited) const;
    [[nodiscard]] std::optional<double> quota_of(const Group& group) const;
    /// The threads of the whole machine that run or wait for a core, with the caller.
    [[nodiscard]] std::optional<std::size_t> runnable_threads() const;
    /// Likewise, of this process. It reads a file for each of its threads.
    [[nodiscard]] std::size_t own_runnable_threads() const;

    std::filesystem::path root_;
};

std::vector<int> allowed_cores();

/// Keeps this thread, and the threads that it starts, on those of `cores` that it may use; memory follows.
/// False, with nothing changed, if there are none.
bool stay_on(const std::vector<int>& cores);

}  // namespace pinscope
