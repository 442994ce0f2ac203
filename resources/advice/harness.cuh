// For the advice in C++ what harness.py is for the others, with the same arguments and the same output.
#pragma once

#include <cuda_runtime.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

constexpr int count = 1 << 21, samples = 256, log_rows = 64;
constexpr size_t bytes = count * sizeof(float);

inline float *device, *pinned;  // Before each program, both hold the first step's data.
inline cudaStream_t stream;

struct Run {
    int number = 0;  // In every value, so that no two pieces move the same data.
    int lag_us = 0;
    bool is_timed = false;
    int launches = 0;
    double measured = NAN;
    std::chrono::steady_clock::time_point began;
    std::vector<float> seen;
};

inline Run run;
inline bool is_judged = false;
inline float* gpu_log;

inline void check(cudaError_t result) {
    if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorName(result));
}

__global__ void work(float* data, float* log, int size, int cycles, float added) {
    for (const long long start = clock64(); clock64() - start < cycles;) {
    }
    const int stride = max(size / samples, 1);
    for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < size; at += gridDim.x * blockDim.x) {
        if (at % stride == 0 && at / stride < samples) log[at / stride] = data[at];
        data[at] += added;
    }
}

inline void compute(float* data, cudaStream_t lane = nullptr, int size = count, float added = 1) {
    float* row = gpu_log + run.launches++ % log_rows * samples;
    work<<<256, 512, 0, lane>>>(data, row, size, 2000 * run.lag_us, added);
    check(cudaGetLastError());
}

inline float factor(int step) {
    return static_cast<float>(100 * run.number + step);
}

inline void fill(float* host, int step, int size = count) {
    // Both programs produce their data alike, so a timed run only touches its buffers once.
    if (run.is_timed && step >= 2) return;
    const float base = factor(step);
    for (int at = 0; at < size; ++at) host[at] = static_cast<float>(at & 15) + base;
}

inline void use(const float* result, int length) {
    for (int at = 0; at < length; at += std::max(length / samples, 1)) run.seen.push_back(result[at]);
}

/// In a recording, a long kernel on mapped memory looks like one that reads it many times.
inline void keep_kernels_short() {
    if (!is_judged) run.lag_us = 0;
}

inline void restart_clock() {
    run.began = std::chrono::steady_clock::now();
}

inline void require_listed(const std::string& pci_address) {
    if (!std::filesystem::exists("/sys/bus/pci/devices/" + pci_address))
        throw std::runtime_error("sysfs has no device " + pci_address);
}

struct Program {
    const char* name = "nothing";
    void (*play)(int steps) = nullptr;
};

#define NAMED(function) (Program{#function, function})

struct Trial {
    Program fix;
    Program faulty{};
    Program right{};                // Gives the right results, where the faulty program does not.
    const char* measure = nullptr;  // What the fix lowers, if not time. Both programs set run.measured.
    int steps = 32;
    int lag_us = 0;
};

inline Trial outruns(Program fix, Program faulty, int steps = 32, int lag_us = 0) {
    return {fix, faulty, {}, nullptr, steps, lag_us};
}
inline Trial corrects(Program fix, Program faulty, Program right) {
    return {fix, faulty, right};
}
inline Trial lowers(Program fix, Program faulty, const char* what) {
    return {fix, faulty, {}, what};
}
inline Trial informs(Program piece) {
    return {piece};
}

namespace harness {

constexpr int checked_steps = 8, checked_lag_us = 4000, recorded_steps = 12, recorded_lag_us = 6000;
constexpr int fewest_rounds = 5, most_rounds = 12;
constexpr double margin = 0.9;

class Turn {
public:
    explicit Turn(int kind) {
        const char* path = std::getenv("PINSCOPE_ADVICE_LOCK");
        lock_ = open(path != nullptr ? path : "/proc/self/exe", O_RDONLY);
        if (flock(lock_, kind) != 0) throw std::runtime_error("cannot take a turn");
    }
    Turn(const Turn&) = delete;
    ~Turn() { close(lock_); }

private:
    int lock_;
};

/// Gives the milliseconds that it took.
inline double play(Program program, int steps, int lag_us, bool is_timed) {
    run = {run.number, lag_us, is_timed};
    fill(pinned, 0);
    check(cudaMemcpy(device, pinned, bytes, cudaMemcpyHostToDevice));
    check(cudaMemset(gpu_log, 0, log_rows * samples * sizeof(float)));
    restart_clock();
    program.play(steps);
    check(cudaDeviceSynchronize());
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - run.began).count();
}

/// What the CPU and then the GPU saw.
inline std::vector<float> observe(Program program) {
    play(program, checked_steps, checked_lag_us, false);
    std::vector<float> logged(std::min(run.launches, log_rows) * samples);
    check(cudaMemcpy(logged.data(), gpu_log, logged.size() * sizeof(float), cudaMemcpyDeviceToHost));
    run.seen.insert(run.seen.end(), logged.begin(), logged.end());
    return run.seen;
}

inline std::string change(const char* form, double before, double after) {
    char text[80];
    std::snprintf(text, sizeof text, form, before, after);
    return text;
}

/// Gives the gain, where that is not time.
inline std::string check_results(const Trial& trial) {
    const auto seen = observe(trial.fix);
    const double figure = run.measured;
    if (trial.faulty.play == nullptr) return "it only informs";
    const auto faulty = observe(trial.faulty);
    const double faulty_figure = run.measured;
    const auto right = trial.right.play != nullptr ? observe(trial.right) : faulty;
    if (right.empty()) throw std::runtime_error("no results to compare");
    if (seen != right) throw std::runtime_error("wrong results");
    if (trial.right.play != nullptr) {
        if (faulty == right) throw std::runtime_error("no gain: the faulty program is right too");
        return "wrong results to right ones";
    }
    if (trial.measure == nullptr) return "";
    const std::string gain = change("%.0f to %.0f ", faulty_figure, figure) + trial.measure;
    if (figure < margin * faulty_figure) return gain;
    throw std::runtime_error("no gain: " + gain);
}

inline std::string check_time(const Trial& trial) {
    double before = INFINITY, after = INFINITY;
    std::string gain;
    for (int round = 1; round <= most_rounds; ++round) {
        before = std::min(before, play(trial.faulty, trial.steps, trial.lag_us, true));
        after = std::min(after, play(trial.fix, trial.steps, trial.lag_us, true));
        gain = change("%.1f ms to %.1f ms", before, after);
        if (round >= fewest_rounds && after < margin * before) return gain;
    }
    throw std::runtime_error("no gain: " + gain);
}

/// Each trial fails on its own, so that one run shows every fault.
inline bool judge(const Trial& trial, bool times) {
    try {
        std::string gain = (Turn(LOCK_SH), check_results(trial));
        if (gain.empty() && times) gain = (Turn(LOCK_EX), check_time(trial));
        if (!gain.empty())
            std::printf("ok %s, against %s: %s\n", trial.fix.name, trial.faulty.name, gain.c_str());
        return true;
    } catch (const std::exception& error) {
        std::printf("FAILED %s, against %s: %s\n", trial.fix.name, trial.faulty.name, error.what());
        cudaGetLastError();
        return false;
    }
}

inline int main(int words, char** arguments, const std::vector<Trial>& trials) {
    std::set<std::string> names(arguments + 1, arguments + words), played;
    const bool faulty = names.erase("--faulty") > 0, results = names.erase("--results") > 0,
               compares = names.erase("--compare") > 0;
    check(cudaMalloc(&device, bytes));
    check(cudaMallocHost(&pinned, bytes));
    check(cudaMalloc(&gpu_log, log_rows * samples * sizeof(float)));
    check(cudaStreamCreate(&stream));
    is_judged = results || compares;
    bool is_right = true;
    for (const Trial& trial : trials) {
        if (!names.empty() && names.count(trial.fix.name) == 0) continue;
        const bool is_new = played.insert(trial.fix.name).second;
        ++run.number;
        if (is_judged) {
            is_right &= judge(trial, compares);
        } else if (const Turn turn(LOCK_EX); faulty && trial.faulty.play != nullptr) {
            play(trial.faulty, trial.steps, trial.lag_us, true);
        } else if (!faulty && is_new) {
            play(trial.fix, recorded_steps, recorded_lag_us, false);
        }
    }
    if (played.empty()) std::fprintf(stderr, "there is no such piece\n");
    return is_right && !played.empty() ? 0 : 1;
}

}  // namespace harness
