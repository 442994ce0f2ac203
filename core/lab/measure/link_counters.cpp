#include "core/lab/measure/link_counters.hpp"

#include "core/base/error.hpp"

#if __has_include(<cupti_pmsampling.h>)
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#include <array>
#include <cmath>
#endif

namespace pinscope::capture {

#if __has_include(<cupti_pmsampling.h>)

// Every one of these calls takes a struct that starts with its own size, and this returns it filled in.
// NOLINTNEXTLINE(*-macro-parentheses)
#define PINSCOPE_CALL(function, type, ...) \
    call<type>(#function, {.structSize = type##_STRUCT_SIZE __VA_OPT__(, ) __VA_ARGS__})

class LinkCounters::Sampler {
public:
    Sampler(const Cupti& cupti, int device) : cupti_(&cupti), device_(static_cast<std::uint32_t>(device)) {}
    Sampler(const Sampler&) = delete;
    Sampler& operator=(const Sampler&) = delete;

    ~Sampler() {
        try {
            if (sampler_ != nullptr) {
                PINSCOPE_CALL(cuptiPmSamplingDisable, CUpti_PmSampling_Disable_Params,
                              .pPmSamplingObject = sampler_);
            }
            if (host_ != nullptr) {
                PINSCOPE_CALL(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params,
                              .pHostObject = host_);
            }
        } catch (const GpuError&) {  // NOLINT(bugprone-empty-catch): the driver frees them with the process.
        }
    }

    void set_up(Nanos interval) {
        PINSCOPE_CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
        make_configuration();
        sampler_ =
            PINSCOPE_CALL(cuptiPmSamplingEnable, CUpti_PmSampling_Enable_Params, .deviceIndex = device_)
                .pPmSamplingObject;
        try {
            configure(interval, CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);
        } catch (const GpuError&) {
            // Turing and the A100 count cycles only, of a clock near 1 GHz. Each sample has its own times.
            configure(interval, CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL);
        }
        decoded_.resize(PINSCOPE_CALL(cuptiPmSamplingGetCounterDataSize,
                                      CUpti_PmSampling_GetCounterDataSize_Params,
                                      .pPmSamplingObject = sampler_, .pMetricNames = metrics_.data(),
                                      .numMetrics = metrics_.size(), .maxSamples = samples_per_batch)
                            .counterDataSize);
    }

    void start() {
        PINSCOPE_CALL(cuptiPmSamplingStart, CUpti_PmSampling_Start_Params, .pPmSamplingObject = sampler_);
    }
    void stop() {
        PINSCOPE_CALL(cuptiPmSamplingStop, CUpti_PmSampling_Stop_Params, .pPmSamplingObject = sampler_);
    }

    Reading read() {
        Reading reading;
        for (bool more = true; more;) {
            PINSCOPE_CALL(cuptiPmSamplingCounterDataImageInitialize,
                          CUpti_PmSampling_CounterDataImage_Initialize_Params, .pPmSamplingObject = sampler_,
                          .counterDataSize = decoded_.size(), .pCounterData = decoded_.data());
            const auto batch = PINSCOPE_CALL(
                cuptiPmSamplingDecodeData, CUpti_PmSampling_DecodeData_Params, .pPmSamplingObject = sampler_,
                .pCounterDataImage = decoded_.data(), .counterDataImageSize = decoded_.size());
            const auto count =
                PINSCOPE_CALL(cuptiPmSamplingGetCounterDataInfo, CUpti_PmSampling_GetCounterDataInfo_Params,
                              .pCounterDataImage = decoded_.data(), .counterDataImageSize = decoded_.size())
                    .numCompletedSamples;
            for (std::size_t index = 0; index < count; ++index) add_sample(index, reading.samples);
            reading.overflowed = reading.overflowed || batch.overflow != 0;
            more =
                count > 0 && batch.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
        }
        return reading;
    }

private:
    static constexpr std::uint32_t samples_per_batch = 4096;
    static constexpr Bytes hardware_buffer = 32_MiB;

    template <class Parameters>
    Parameters call(const char* name, Parameters parameters) const {
        const auto function = cupti_->library.find<CUptiResult(Parameters*)>(name);
        if (function == nullptr)
            throw GpuError(cupti_->path + " has no PM sampling: it needs CUPTI 12.6 or later");
        cupti_->check(function(&parameters), name);
        return parameters;
    }

    void make_configuration() {
        const char* chip =
            PINSCOPE_CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = device_)
                .pChipName;
        available_.resize(PINSCOPE_CALL(cuptiPmSamplingGetCounterAvailability,
                                        CUpti_PmSampling_GetCounterAvailability_Params,
                                        .deviceIndex = device_)
                              .counterAvailabilityImageSize);
        PINSCOPE_CALL(cuptiPmSamplingGetCounterAvailability, CUpti_PmSampling_GetCounterAvailability_Params,
                      .deviceIndex = device_, .counterAvailabilityImageSize = available_.size(),
                      .pCounterAvailabilityImage = available_.data());
        host_ = PINSCOPE_CALL(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                              .profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING, .pChipName = chip,
                              .pCounterAvailabilityImage = available_.data())
                    .pHostObject;
        PINSCOPE_CALL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                      .pHostObject = host_, .ppMetricNames = metrics_.data(), .numMetrics = metrics_.size());
        configuration_.resize(PINSCOPE_CALL(cuptiProfilerHostGetConfigImageSize,
                                            CUpti_Profiler_Host_GetConfigImageSize_Params,
                                            .pHostObject = host_)
                                  .configImageSize);
        PINSCOPE_CALL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params,
                      .pHostObject = host_, .configImageSize = configuration_.size(),
                      .pConfigImage = configuration_.data());
    }

    void configure(Nanos interval, CUpti_PmSampling_TriggerMode trigger) {
        PINSCOPE_CALL(cuptiPmSamplingSetConfig, CUpti_PmSampling_SetConfig_Params,
                      .pPmSamplingObject = sampler_, .configSize = configuration_.size(),
                      .pConfig = configuration_.data(), .hardwareBufferSize = hardware_buffer.count,
                      .samplingInterval = static_cast<std::uint64_t>(interval.count()),
                      .triggerMode = trigger);
    }

    void add_sample(std::size_t index, std::vector<trace::LinkSample>& samples) {
        const auto times = PINSCOPE_CALL(cuptiPmSamplingCounterDataGetSampleInfo,
                                         CUpti_PmSampling_CounterData_GetSampleInfo_Params,
                                         .pPmSamplingObject = sampler_, .pCounterDataImage = decoded_.data(),
                                         .counterDataImageSize = decoded_.size(), .sampleIndex = index);
        std::array<double, 2> values{};
        PINSCOPE_CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                      .pHostObject = host_, .pCounterDataImage = decoded_.data(),
                      .counterDataImageSize = decoded_.size(), .rangeIndex = index,
                      .ppMetricNames = metrics_.data(), .numMetrics = metrics_.size(),
                      .pMetricValues = values.data());
        if (!std::isfinite(values[0] + values[1]) || times.startTimestamp == 0 ||
            times.endTimestamp < times.startTimestamp)
            return;
        samples.push_back({.span = {.start = Nanos(times.startTimestamp), .end = Nanos(times.endTimestamp)},
                           .to_device = {static_cast<std::uint64_t>(values[0])},
                           .to_host = {static_cast<std::uint64_t>(values[1])},
                           .device = device_});
    }

    const Cupti* cupti_;
    std::uint32_t device_;
    // Read and write are from the GPU's side.
    std::array<const char*, 2> metrics_{"pcie__read_bytes.sum", "pcie__write_bytes.sum"};
    CUpti_Profiler_Host_Object* host_ = nullptr;
    CUpti_PmSampling_Object* sampler_ = nullptr;
    // CUPTI keeps pointers into these.
    std::vector<std::uint8_t> available_;
    std::vector<std::uint8_t> configuration_;
    std::vector<std::uint8_t> decoded_;
};

#else

class LinkCounters::Sampler {
public:
    Sampler(const Cupti& /*cupti*/, int /*device*/) {}
    [[noreturn]] static void set_up(Nanos /*interval*/) {
        throw GpuError(
            "pinscope was built with a toolkit that has no PM sampling: rebuild it with CUDA 12.6 or later");
    }
    static void start() {}
    static void stop() {}
    static Reading read() { return {}; }
};

#endif

LinkCounters::LinkCounters(const Cupti& cupti, int device, Nanos interval)
    : sampler_(std::make_unique<Sampler>(cupti, device)) {
    cupti.library.load_companion("libnvperf_host.so");
    sampler_->set_up(interval);
}

LinkCounters::~LinkCounters() = default;

void LinkCounters::start() {
    sampler_->start();
}

void LinkCounters::stop() {
    sampler_->stop();
}

LinkCounters::Reading LinkCounters::read() {
    return sampler_->read();
}

}  // namespace pinscope::capture
