#pragma once

#include "core/io/native/encoder.hpp"
#include "core/model/lab/results.hpp"

// Constructed lab results, for tests alone.
namespace pinscope::test {

lab::Point untraced_point(lab::Mode mode, Bytes size, Nanos pass, Nanos pinning = {});

/// A pass with one input array at `input_address`, and no output.
std::shared_ptr<const lab::TracedPass> upload_pass(events::Encoder& events);
inline constexpr trace::Address input_address = 0x7000'0000;

/// Uploads and downloads on an H100, from the first release. It stays when the bundled sweep is recorded
/// again.
const lab::Run& h100_calibration();

/// Complete, with two traced points, a skip and a note.
lab::Run sample_run(const std::string& gpu = "Test GPU");

}  // namespace pinscope::test
