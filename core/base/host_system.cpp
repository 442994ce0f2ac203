#include "core/base/host_system.hpp"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/file.hpp"
#include "core/base/processes.hpp"
#include "core/base/text.hpp"

namespace pinscope {
namespace {

template <class Number>
std::optional<Number> leading_number(std::string_view text) {
    const std::string digits(trim(text));
    Number number{};
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
    return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

/// What follows `key` on the line that starts with it.
std::string value_of(std::string_view text, std::string_view key) {
    for (const auto line : split(text, '\n')) {
        if (line.starts_with(key)) {
            const auto value = trim(line.substr(key.size()));
            return std::string(trim(value.starts_with(':') ? value.substr(1) : value));
        }
    }
    return {};
}

std::filesystem::path device_folder(const std::string& pci_address) {
    return "sys/bus/pci/devices/" + pci_address;
}

}  // namespace

std::string HostSystem::read(const std::filesystem::path& path) const {
    return try_read_file(root_ / path).value_or("");
}

std::vector<HostSystem::Group> HostSystem::groups_for(const std::string& controller) const {
    std::vector<Group> groups;
    const std::string lines = read("proc/self/cgroup");
    for (const auto line : split(lines, '\n')) {
        const auto fields = split(line, ':');
        if (fields.size() < 3) continue;
        const bool is_version_2 = line.starts_with("0::");
        if (!is_version_2 && std::ranges::count(split(fields[1], ','), controller) == 0) continue;
        const std::filesystem::path top = is_version_2 ? "sys/fs/cgroup" : "sys/fs/cgroup/" + controller;
        auto group =
            std::filesystem::path(line.substr(fields[0].size() + fields[1].size() + 2)).relative_path();
        for (bool more = true; more; group = group.parent_path()) {
            groups.push_back({top / group, is_version_2});
            more = !group.empty();
        }
    }
    return groups;
}

std::optional<Bytes> HostSystem::room_in(const Group& limited) const {
    const auto& [group, is_version_2] = limited;
    const auto limit =
        leading_number<std::uint64_t>(read(group / (is_version_2 ? "memory.max" : "memory.limit_in_bytes")));
    const auto used = leading_number<std::uint64_t>(
        read(group / (is_version_2 ? "memory.current" : "memory.usage_in_bytes")));
    if (!limit || !used) return std::nullopt;
    const auto reclaimable = leading_number<std::uint64_t>(
        value_of(read(group / "memory.stat"), is_version_2 ? "inactive_file" : "total_inactive_file"));
    return Bytes{*limit - std::min(*limit, *used - std::min(*used, reclaimable.value_or(0)))};
}

std::optional<Bytes> HostSystem::available_memory() const {
    std::optional<Bytes> least;
    if (const auto kibibytes =
            leading_number<std::uint64_t>(value_of(read("proc/meminfo"), "MemAvailable"))) {
        least = 1_KiB * *kibibytes;
    }
    for (const Group& group : groups_for("memory")) {
        if (const auto room = room_in(group)) least = std::min(least.value_or(*room), *room);
    }
    return least;
}

std::optional<double> HostSystem::quota_of(const Group& group) const {
    const std::string both = group.is_version_2 ? read(group.folder / "cpu.max")
                                                : read(group.folder / "cpu.cfs_quota_us") + ' ' +
                                                      read(group.folder / "cpu.cfs_period_us");
    const auto time = leading_number<double>(both);
    const auto period = leading_number<double>(both.substr(both.find(' ') + 1));
    return time > 0 && period > 0 ? std::optional(*time / *period) : std::nullopt;
}

std::optional<double> HostSystem::cpu_quota() const {
    std::optional<double> least;
    for (const Group& group : groups_for("cpu")) {
        if (const auto quota = quota_of(group)) least = std::min(least.value_or(*quota), *quota);
    }
    return least;
}

std::optional<std::size_t> HostSystem::runnable_threads() const {
    const std::string load = read("proc/loadavg");
    const auto fields = split(load, ' ');
    const auto runnable = fields.size() > 3 ? leading_number<std::size_t>(fields[3]) : std::nullopt;
    // Some sandboxes give 0, whatever runs.
    return runnable == 0U ? std::nullopt : runnable;
}

std::size_t HostSystem::own_runnable_threads() const {
    std::size_t runnable = 0;
    std::error_code problem;
    for (std::filesystem::directory_iterator task(root_ / "proc/self/task", problem), end; task != end;
         task.increment(problem)) {
        if (const auto status = status_in(task->path()); status && status->is_runnable()) ++runnable;
    }
    return runnable;
}

bool HostSystem::are_all_busy(std::size_t cores, std::size_t machines_cores) const {
    if (const auto everywhere = runnable_threads()) {
        if (*everywhere < cores) return false;
        if (cores >= machines_cores) return true;
    }
    // The machine's count is unknown, or includes cores that are not ours.
    return own_runnable_threads() >= cores;
}

std::string HostSystem::cpu_model() const {
    return value_of(read("proc/cpuinfo"), "model name");
}

std::optional<int> HostSystem::numa_node(const std::string& pci_address) const {
    const auto node = leading_number<int>(read(device_folder(pci_address) / "numa_node"));
    return node && *node >= 0 ? node : std::nullopt;
}

std::vector<int> HostSystem::cores_near(const std::string& pci_address) const {
    std::vector<int> cores;
    const std::string list = read(device_folder(pci_address) / "local_cpulist");
    for (const auto range : split(list, ',')) {
        const auto ends = split(range, '-');
        const auto first = leading_number<int>(ends.front());
        const auto last = leading_number<int>(ends.back());
        if (!first || !last) continue;
        for (int core = *first; core <= std::min(*last, CPU_SETSIZE - 1); ++core) cores.push_back(core);
    }
    return cores;
}

std::optional<std::pair<int, int>> HostSystem::link(const std::string& pci_address,
                                                    const std::string& which) const {
    const auto transfers = leading_number<double>(read(device_folder(pci_address) / (which + "_link_speed")));
    const auto lanes = leading_number<int>(read(device_folder(pci_address) / (which + "_link_width")));
    if (!transfers || !lanes || *transfers < 2.5 || *lanes < 1 || *lanes > 32) return std::nullopt;
    // 2.5, 5, 8, 16, 32 and 64 GT/s are generations 1 to 6.
    return std::pair(static_cast<int>(std::log2(*transfers)), *lanes);
}

std::vector<int> allowed_cores() {
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    std::vector<int> cores;
    for (unsigned core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &allowed)) cores.push_back(static_cast<int>(core));
    }
    return cores;
}

bool stay_on(const std::vector<int>& cores) {
    cpu_set_t wanted;
    CPU_ZERO(&wanted);
    for (const int core : allowed_cores()) {
        if (std::ranges::find(cores, core) != cores.end()) CPU_SET(static_cast<unsigned>(core), &wanted);
    }
    return CPU_COUNT(&wanted) > 0 && sched_setaffinity(0, sizeof wanted, &wanted) == 0;
}

}  // namespace pinscope
