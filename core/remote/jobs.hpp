#pragma once

#include "core/boost/trial.hpp"
#include "core/lesson/live_run.hpp"
#include "core/recorder/recorder.hpp"
#include "core/remote/target.hpp"

// Each does on the target what its namesake does on this machine. Those that throw may also throw a
// Connection's errors. A command's folder is the far side's, and may be left empty.
namespace pinscope::remote {

/// A machine that cannot be reached fails the check "ssh".
lab::Diagnosis find_gpus(const Target& target, const Watch& watch);
lab::Diagnosis diagnose(const Target& target, const Watch& watch);

/// If the connection is lost, the run ends as failed, with the points that came.
void measure(const Target& target, const Watch& watch, const lab::Plan& plan,
             const sweep::Listener& listener);
/// With no image.
std::optional<sweep::Compilation> compile(const Target& target, const Watch& watch,
                                          const lab::OwnKernel& kernel, int device);

lesson::Results run_live(const Target& target, const Watch& watch, const lesson::Lesson& lesson,
                         const lesson::LiveOptions& options);

/// If the connection is lost, it has the rounds that were over.
boost::Trial run_trial(const Target& target, const Watch& watch, const boost::TrialPlan& plan,
                       const boost::TrialHooks& hooks);

/// The files are made on this machine, and the command's descriptors are served from it. If the connection is
/// lost, the files are kept as incomplete, and wait() throws.
std::unique_ptr<record::Recorder> start_recording(const Target& target, const Watch& watch,
                                                  record::Options options, record::Recorder::Hooks hooks);

}  // namespace pinscope::remote
