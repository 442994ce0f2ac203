#include "tests/support/lab_samples.hpp"

#include "core/io/native/pinscope_file.hpp"
#include "core/io/native/trace_builder.hpp"
#include "core/lab/client/recorded.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {

lab::Point untraced_point(lab::Mode mode, Bytes size, Nanos pass, Nanos pinning) {
    return {.asked = {.kernel = "upload", .mode = mode, .size = size},
            .payload = size,
            .pass = {.median = pass, .low = pass, .high = pass, .samples = 15, .settled = true},
            .phases = {.allocate = pinning, .upload = pass},
            .pinning = pinning};
}

std::shared_ptr<const lab::TracedPass> upload_pass(events::Encoder& events) {
    const std::string captured = events.take();
    return std::make_shared<lab::TracedPass>(captured, events::decode_trace(captured),
                                             std::vector{input_address});
}

const lab::Run& h100_calibration() {
    static const lab::Run run = sweep::pick(
        format::load({source_path("tests/released/lab-h100.pinscope")}).runs.at(0), lab::default_plan());
    return run;
}

lab::Run sample_run(const std::string& gpu) {
    lab::Run run{.start = {.machine = {.gpu = gpu, .cuda = "13.0", .link = lab::Link{4, 16}},
                           .date = "2026-01-02T03:04:05Z",
                           .planned = 3},
                 .points = {untraced_point(lab::Mode::pageable, 1_MiB, 100us),
                            untraced_point(lab::Mode::pinned, 1_MiB, 25us, 700us)},
                 .skips = {{.asked = {.kernel = "upload", .size = 64_GiB}, .reason = "it is too large"}},
                 .notes = {"A note."},
                 .end = {.outcome = lab::Outcome::complete}};
    for (auto& point : run.points) {
        events::Encoder events;
        events.add(events::Copy{.work = {.span = {1s, 1s + point.pass.median}},
                                .bytes = point.payload,
                                .direction = trace::Direction::h2d,
                                .host_kind = lab::info(point.asked.mode).expected});
        point.traced = upload_pass(events);
    }
    return run;
}

}  // namespace pinscope::test
