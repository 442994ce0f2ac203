#include "core/recorder/block.hpp"

#include <poll.h>
#include <unistd.h>

#include "core/io/native/recording_chunks.hpp"
#include "core/recorder/recording_files.hpp"

namespace pinscope::record {

void record_block(Options options, const File& to_parent, const File& from_parent,
                  const Collector::Tell& tell) {
    using namespace std::chrono_literals;
    const pid_t parent = getppid();
    options.capture = {trace::CaptureTrigger::Kind::block};
    // The name is no pattern, whatever the temporary folder is called.
    const std::filesystem::path file = options.output.value();
    RecordingFiles files({.pattern = file.filename(), .folder = file.parent_path()},
                         format::to_chunk(options.start()));
    Collector collector(options, files, tell);
    const auto started = Collector::Clock::now();
    to_parent.write(collector.settings_from(started).encode() + '\n');
    collector.begin();

    // The tracer hangs up as the block ends, and the parent speaks after that.
    const auto has_connected_and_left = [&] {
        return collector.totals().processes > 0 && collector.listener().processes_connected() == 0;
    };
    pollfd order{.fd = from_parent.descriptor(), .events = POLLIN};
    while (!has_connected_and_left() && poll(&order, 1, 0) <= 0 && getppid() == parent) {
        collector.receive(20ms);
        collector.watch_link_if_mapped();
    }
    const Nanos wall_time = Collector::Clock::now() - started;
    collector.stop_link_sampler();
    while (collector.listener().processes_connected() > 0 && collector.receive(100ms)) {
    }
    // A tracer that gave up has left its program running, which would spoil a calibration.
    while (poll(&order, 1, 100) <= 0 && getppid() == parent) {
    }
    collector.close();
    const sweep::ShouldCancel is_orphaned = [&] { return getppid() != parent; };
    if (collector.finish(parent, {.wall_time = wall_time}, is_orphaned() ? nullptr : is_orphaned).empty())
        throw InputError("the block's recording could not be written");
}

}  // namespace pinscope::record
