#pragma once

#include "tests/support/marks.hpp"

// What recordings of tests/programs/orders.cu must show, whether fresh or kept.
namespace pinscope::test {

struct OrdersRun {
    std::string name;  ///< Of its recording.
    std::vector<std::string> options;
    std::string mode;
    void (*expect)(const Json& report);

    friend std::ostream& operator<<(std::ostream& out, const OrdersRun& it) { return out << it.name; }
};

const std::vector<OrdersRun>& orders_runs();

}  // namespace pinscope::test
