#include "core/recorder/recording_files.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/job_identity.hpp"
#include "core/base/text.hpp"
#include "core/io/native/encoder.hpp"
#include "core/io/native/recording_chunks.hpp"

namespace pinscope::record {
namespace {

std::filesystem::path numbered(std::filesystem::path path, int number) {
    if (number == 1) return path;
    return path.replace_filename(
        fmt::format("{}-{}{}", path.stem().string(), number, path.extension().string()));
}

}  // namespace

events::ProcessBegan this_launcher(std::uint32_t pid) {
    return {.pid = pid, .rank_plus_one = job_rank() ? *job_rank() + 1 : 0, .host = host_name()};
}

std::string expand_pattern(std::string_view pattern, const events::ProcessBegan& process) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] != '%') {
            name += pattern[at];
            continue;
        }
        switch (++at < pattern.size() ? pattern[at] : ' ') {
            case 'h': name += base_name(process.host); break;
            case 'r': name += std::to_string(std::max(process.rank_plus_one, 1U) - 1); break;
            case 'p': name += std::to_string(process.pid); break;
            case '%': name += '%'; break;
            default:
                throw InputError(fmt::format(
                    "'{}' has an unknown pattern: use %h (host), %r (rank), %p (pid) or %% (a percent sign)",
                    pattern));
        }
    }
    return name;
}

RecordingFiles::RecordingFiles(Naming naming, format::Chunk first)
    : naming_(std::move(naming)), first_(std::move(first)) {
    auto launcher = this_launcher(static_cast<std::uint32_t>(getpid()));
    if (!naming_.pattern) {
        const std::string rank = job_rank() ? fmt::format("-rank{}", *job_rank()) : "";
        only_ = &open(naming_.program + rank + ".pinscope", true);
        return;
    }
    const std::string name = expand_pattern(*naming_.pattern, launcher);
    // Outside the job's launcher, ranks are not known until its processes report them.
    const events::ProcessBegan other{.pid = launcher.pid + 1,
                                     .rank_plus_one = job_rank() ? launcher.rank_plus_one : 2,
                                     .host = naming_.is_elsewhere ? "" : launcher.host};
    if (name == expand_pattern(*naming_.pattern, other)) {
        only_ = &open(name, false);
    } else {
        // To learn now that the folder is missing, or that the names are taken.
        const format::OutputFile trial(naming_.folder / name, naming_.writing);
    }
}

RecordingFiles::Output& RecordingFiles::open(const std::string& name, bool may_renumber) {
    Output& output = by_name_[name];
    auto writing = naming_.writing;
    for (int number = 1; !output.file; ++number) {
        writing.may_replace = naming_.writing.may_replace && naming_.pattern && number == 1;
        const auto path = naming_.folder / numbered(name, number);
        if (std::error_code problem;
            may_renumber && !writing.may_replace && std::filesystem::exists(path, problem))
            continue;
        try {
            output.file.emplace(path, writing);
        } catch (const format::NameTaken&) {
            if (!may_renumber) throw;
            continue;
        }
        if (number > 1 && naming_.pattern && !std::exchange(has_renumbered_, true))
            problems_.push_back(
                fmt::format("{} is taken, so this goes to {}, and others likewise", name, path.string()));
    }
    return output;
}

void RecordingFiles::fail(const std::string& problem) {
    if (!std::exchange(has_failed_, true)) problems_.push_back(problem);
}

void RecordingFiles::write(Output& output, const format::Chunk& chunk) {
    if (!output.file || output.file->problem()) return;
    if (!std::exchange(output.has_begun, true)) output.file->append(first_);
    output.file->append(chunk);
    if (const auto& problem = output.file->problem())
        fail(*problem + ". The recording stops here, and the program runs on");
    in_use_.insert(&output);
    for (auto other = in_use_.begin(); in_use_.size() > most_open_ && other != in_use_.end();) {
        if ((*other)->running > 0) {
            ++other;
            continue;
        }
        (*other)->file->park();
        other = in_use_.erase(other);
    }
}

void RecordingFiles::add_process(std::uint32_t channel, const events::ProcessBegan& process) {
    const std::scoped_lock lock(mutex_);
    try {
        Output* output = only_ != nullptr ? only_ : &open(expand_pattern(*naming_.pattern, process), true);
        by_channel_[channel] = output;
        ++output->processes;
        ++output->running;
    } catch (const InputError& error) {
        ++processes_without_file_;
        fail(
            fmt::format("{}. That process, and any other that meets this, runs on unrecorded", error.what()));
    }
}

void RecordingFiles::end_process(std::uint32_t channel) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = by_channel_.find(channel); found != by_channel_.end()) --found->second->running;
}

void RecordingFiles::append(const format::Chunk& chunk) {
    const std::scoped_lock lock(mutex_);
    if (chunk.channel == 0) {
        for (auto& [name, output] : by_name_) {
            if (output.running > 0 || &output == only_) write(output, chunk);
        }
    } else if (const auto found = by_channel_.find(chunk.channel); found != by_channel_.end()) {
        write(*found->second, chunk);
    }
}

std::vector<std::filesystem::path> RecordingFiles::finish(const events::ProcessBegan& program,
                                                          std::span<const format::Chunk> last) {
    if (by_name_.empty()) add_process(0, program);
    const std::scoped_lock lock(mutex_);
    std::vector<format::Chunk> ending(last.begin(), last.end());
    // The user has been told why; the files that are left must say that they are not all.
    if (const std::uint64_t lost = processes_lost(); lost > 0) {
        events::Encoder note;
        note.add(events::Note{{"files-missing",
                               fmt::format("Incomplete: the files of {} could not be written.",
                                           counted(lost, "process", "processes")),
                               trace::NoteKind::work_missing}});
        ending.insert(ending.begin(), format::events_chunk(0, note.take()));
    }
    std::vector<std::filesystem::path> saved;
    bool has_moved = false;
    for (auto& [name, output] : by_name_) {
        if (!output.file) continue;
        format::OutputFile& file = *output.file;
        const auto planned = file.path();
        if (!std::exchange(output.has_begun, true)) file.append(first_);
        for (const format::Chunk& chunk : ending) file.append(chunk);
        file.close();
        if (file.problem()) {
            fail(*file.problem() + ". The recording is not saved");
            continue;
        }
        saved.push_back(file.path());
        if (file.path() != planned && !std::exchange(has_moved, true))
            problems_.push_back(fmt::format("{} was moved or removed during the run, and is now {}",
                                            planned.string(), file.path().string()));
    }
    return saved;
}

std::uint64_t RecordingFiles::processes_lost() const {
    std::uint64_t count = processes_without_file_;
    for (const auto& [name, output] : by_name_)
        count += output.file && output.file->problem() ? output.processes : 0;
    return count;
}

std::vector<std::string> RecordingFiles::take_problems() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(problems_, {});
}

}  // namespace pinscope::record
