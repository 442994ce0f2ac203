#include "tests/support/orders.hpp"

namespace pinscope::test {
namespace {

int orders_line(std::string_view mark) {
    return marked_line("tests/programs/orders.cu", mark);
}

Json marked_row(const Json& rows, std::string_view mark) {
    Json row = row_at(rows, orders_line(mark));
    EXPECT_FALSE(row.is_null()) << mark << " is not in " << rows;
    return row;
}

void expect_order(const Json& ordering) {
    // Those of the graph's capture order nothing.
    EXPECT_EQ(ordering["by_events"], 1);
    EXPECT_EQ(ordering["by_default_stream"], 3);
    EXPECT_EQ(marked_row(ordering["waits"], "waits for a copy")["for_copies"], 1);
    for (const char* mark : {"waits for all", "waits for a graph", "polls"})
        EXPECT_EQ(marked_row(ordering["waits"], mark)["for_kernels"], 1) << mark;
}

void expect_whole_run(const Json& report) {
    const Json& recording = report["recording"];
    expect_order(recording["ordering"]);
    EXPECT_EQ(marked_row(recording["device_allocations"], "allocates")["free_site"]["line"],
              orders_line("frees"));
    EXPECT_EQ(marked_row(recording["device_allocations"], "borrows")["free_site"]["line"],
              orders_line("gives back"));
    EXPECT_EQ(marked_row(recording["sites"], "copies rows")["shape"]["source_pitch_bytes"], 4096);
    EXPECT_EQ(marked_row(recording["kernels"][0]["sites"], "first launch")["samples"], 1);
    EXPECT_GE(marked_row(recording["gaps"], "decodes")["count"], 3);
    EXPECT_GE(marked_row(recording["gaps"], "sleeps")["count"], 3);
}

void expect_stretches(const Json& report, std::size_t stretches, int steps, int bytes) {
    EXPECT_EQ(report["source"]["complete"], true);
    EXPECT_EQ(report["recording"]["stretches"].size(), stretches);
    EXPECT_EQ(report["kernel_count"], steps);
    EXPECT_EQ(report["transfers"].at(0)["bytes"], bytes);
    std::set<int> buffers;
    for (const Json& row : report["recording"]["sites"])
        buffers.insert(row["allocation_site"]["line"].get<int>());
    EXPECT_EQ(buffers, (std::set{orders_line("pins"), orders_line("pins between")}));
}

void expect_light(const Json& report) {
    EXPECT_EQ(report["transfers"], Json::parse(R"([{"direction": "h2d", "host_kind": "pinned", "count": 3,
                                                    "bytes": 2099552, "duration_ns": null}])"));
    EXPECT_EQ(marked_row(report["recording"]["sites"], "copies rows")["allocation_site"]["line"],
              orders_line("pins"));
}

}  // namespace

const std::vector<OrdersRun>& orders_runs() {
    constexpr auto two_stretches = [](const Json& report) {
        expect_stretches(report, 2, 4, 10 + 11 + 12 + 30);
    };
    static const std::vector<OrdersRun> runs{
        {"orders", {}, "all", expect_whole_run},
        {"orders-light", {"--light"}, "all", expect_light},
        {"orders-profiler-api", {"--capture", "profiler-api"}, "stretches", two_stretches},
        {"orders-range", {"--capture", "range=wanted"}, "stretches", two_stretches},
        {"orders-quick", {"--capture", "profiler-api"}, "quick", [](const Json& report) {
             expect_stretches(report, 500, 500, 250'000);
         }}};
    return runs;
}

}  // namespace pinscope::test
