#pragma once

#include <bit>

#include "core/lab/measure/pass.hpp"
#include "core/lab/measure/trial.hpp"

namespace pinscope::measure {

/// A point of one of the lab's own kernels, checked against the CPU's answer.
class BuiltInTrial : public Trial {
public:
    BuiltInTrial(Workbench& bench, const HostArrays& arrays, const lab::Case& point)
        : Trial(point), payload_(arrays.sizes().payload()), buffers_(bench, arrays, point) {
        allocated(buffers_);
        buffers_.load_inputs();
        pass_.emplace(bench, arrays, buffers_);
    }

    void run() override { pass_->run(); }

protected:
    lab::Phases split(Nanos whole) override { return pass_->split(whole); }
    void reset() override { buffers_.poison_results(); }

    [[nodiscard]] lab::TracedPass arrays() const override {
        lab::TracedPass traced{.output = std::bit_cast<trace::Address>(buffers_.output().host.data())};
        for (const Route& input : buffers_.inputs())
            traced.inputs.push_back(std::bit_cast<trace::Address>(input.host.data()));
        return traced;
    }

    void check(lab::Point& point) override {
        point.payload = payload_;
        point.wrong_result = buffers_.wrong_result();
    }

private:
    Bytes payload_;
    PointBuffers buffers_;
    std::optional<Pass> pass_;
};

}  // namespace pinscope::measure
