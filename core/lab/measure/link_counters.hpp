#pragma once

#include <memory>
#include <vector>

#include "core/model/trace.hpp"
#include "core/tracer/cupti.hpp"

namespace pinscope::capture {

/// Samples the bytes on one GPU's PCIe link, through CUPTI's PM sampling. The counters cover the whole GPU.
class LinkCounters {
public:
    struct Reading {
        std::vector<trace::LinkSample> samples;
        bool overflowed = false;  ///< Some samples were lost.
    };

    /// Throws GpuError, which says why the counters may not be read.
    LinkCounters(const Cupti& cupti, int device, Nanos interval);
    LinkCounters(const LinkCounters&) = delete;
    LinkCounters& operator=(const LinkCounters&) = delete;
    ~LinkCounters();

    void start();
    void stop();

    /// The samples since the last call.
    Reading read();

private:
    class Sampler;
    std::unique_ptr<Sampler> sampler_;
};

}  // namespace pinscope::capture
