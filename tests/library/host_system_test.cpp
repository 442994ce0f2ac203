#include "core/base/host_system.hpp"

#include "core/lab/measure/diagnose.hpp"
#include "tests/support/checks.hpp"

namespace pinscope::test {
namespace {

TEST(HostSystem, AContainersLimitCapsTheAvailableMemory) {
    const Scratch root;
    const HostSystem system(root.folder());
    EXPECT_EQ(system.available_memory(), std::nullopt);
    root.write("proc/meminfo", "MemTotal: 99999999 kB\nMemAvailable:   8388608 kB\n");
    EXPECT_EQ(system.available_memory(), 8_GiB);
    root.write("proc/self/cgroup", "0::/job\n");
    root.write("sys/fs/cgroup/job/memory.max", "3221225472\n");
    root.write("sys/fs/cgroup/job/memory.current", "1073741824\n");
    EXPECT_EQ(system.available_memory(), 2_GiB);
}

TEST(HostSystem, TheTightestGroupSetsTheCpuQuota) {
    const Scratch root;
    const HostSystem system(root.folder());
    root.write("proc/self/cgroup", "0::/pod/job\n");
    root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    EXPECT_EQ(system.cpu_quota(), std::nullopt);
    root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    EXPECT_EQ(system.cpu_quota(), 2.5);

    root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
    root.write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "50000\n");
    root.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
    EXPECT_EQ(system.cpu_quota(), std::nullopt);
    root.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "200000\n");
    EXPECT_EQ(system.cpu_quota(), 4);
}

TEST(HostSystem, TheMachinesLoadTellsWhetherAllOfItIsBusy) {
    const Scratch root;
    const HostSystem system(root.folder());
    EXPECT_FALSE(system.are_all_busy(16, 16));
    root.write("proc/loadavg", "2.05 2.58 2.43 15/134 21151\n");
    EXPECT_FALSE(system.are_all_busy(16, 16));
    root.write("proc/loadavg", "2.05 2.58 2.43 16/134 21151\n");
    EXPECT_TRUE(system.are_all_busy(16, 16));
    EXPECT_FALSE(system.are_all_busy(2, 16));
}

TEST(HostSystem, ItsOwnThreadsTellOfAPartOrWhereTheLoadIsHidden) {
    const Scratch root;
    const HostSystem system(root.folder());
    root.write("proc/self/task/7/stat", "7 (python) R 1 7");
    root.write("proc/self/task/8/stat", "8 (a) R b) S 1 7");
    root.write("proc/self/task/9/stat", "9 (omp (2)) R 1 7");
    root.write("proc/self/task/10/stat", "");
    for (const char* load : {"2.05 2.58 2.43 9/134 21151\n", "0.00 0.00 0.00 0/0 0\n"}) {
        root.write("proc/loadavg", load);
        EXPECT_TRUE(system.are_all_busy(2, 16)) << load;
        EXPECT_FALSE(system.are_all_busy(3, 16)) << load;
    }
    EXPECT_TRUE(system.are_all_busy(2, 2));
    EXPECT_TRUE(HostSystem().are_all_busy(1, 16)) << "this thread runs";
}

TEST(HostSystem, ReadsTheLinkAndTheNode) {
    const Scratch root;
    const std::string device = "sys/bus/pci/devices/0000:0a:00.0/";
    root.write(device + "current_link_speed", "16.0 GT/s PCIe\n");
    root.write(device + "current_link_width", "8\n");
    root.write(device + "numa_node", "-1\n");
    root.write(device + "local_cpulist", "0-2,8\n");
    const HostSystem system(root.folder());
    EXPECT_EQ(system.link("0000:0a:00.0", "current"), std::pair(4, 8));
    EXPECT_EQ(system.numa_node("0000:0a:00.0"), std::nullopt);
    EXPECT_THAT(system.cores_near("0000:0a:00.0"), ElementsAre(0, 1, 2, 8));
}

TEST(Diagnosis, ExplainsADegradedLinkAndAFarNumaNode) {
    lab::Machine machine{.link = lab::Link{5, 16}, .best_link = lab::Link{5, 16}, .numa_node = 1};
    EXPECT_EQ(measure::check_link(machine), "PCIe 5 x16 under load");
    machine.link = lab::Link{3, 8};
    EXPECT_THAT(refusal<Error>([&] { measure::check_link(machine); }),
                AllOf(HasSubstr("PCIe 3 x8"), HasSubstr("Check the slot")));
    EXPECT_THAT(measure::check_numa(machine, {8, 9}, {0, 8}), HasSubstr("node 1"));
    EXPECT_THAT(refusal<Error>([&] { measure::check_numa(machine, {8, 9}, {0, 1}); }),
                HasSubstr("numactl --cpunodebind=1"));
}

}  // namespace
}  // namespace pinscope::test
