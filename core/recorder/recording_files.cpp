#include "core/recorder/recording_files.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/job_identity.hpp"

namespace pinscope::record {
namespace {

events::ProcessBegan this_launcher(std::uint32_t pid) {
    return {.pid = pid, .rank_plus_one = job_rank() ? *job_rank() + 1 : 0, .host = host_name()};
}

std::filesystem::path numbered(std::filesystem::path path, int number) {
    if (number == 1) return path;
    return path.replace_filename(
        fmt::format("{}-{}{}", path.stem().string(), number, path.extension().string()));
}

}  // namespace

std::string expand_pattern(std::string_view pattern, const events::ProcessBegan& process) {
    std::string name;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] != '%') {
            name += pattern[at];
            continue;
        }
        switch (++at < pattern.size() ? pattern[at] : ' ') {
            case 'h': name += process.host; break;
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
    auto launcher = this_launcher(0);
    if (!naming_.pattern) {
        const std::string rank = job_rank() ? fmt::format("-rank{}", *job_rank()) : "";
        only_ = &open(naming_.program + rank + ".pinscope", true);
        return;
    }
    const std::string name = expand_pattern(*naming_.pattern, launcher);
    // Outside the job's launcher, ranks are not known until its processes report them.
    const events::ProcessBegan other{
        .pid = 1, .rank_plus_one = job_rank() ? launcher.rank_plus_one : 2, .host = launcher.host};
    if (name == expand_pattern(*naming_.pattern, other)) {
        only_ = &open(name, false);
    } else {
        const format::OutputFile trial(naming_.folder / name, naming_.may_replace);
    }
}

RecordingFiles::Output& RecordingFiles::open(const std::string& name, bool may_renumber) {
    const auto [entry, is_new] = by_name_.try_emplace(name);
    const bool may_replace = naming_.may_replace && naming_.pattern;
    for (int number = 1; is_new && !entry->second.file; ++number) {
        const auto path = naming_.folder / numbered(name, number);
        std::error_code problem;
        if (may_renumber && !may_replace && std::filesystem::exists(path, problem)) continue;
        entry->second.file.emplace(path, may_replace);
        if (number > 1 && naming_.pattern)
            problems_.push_back(fmt::format("{} exists already, so this goes to {}", name, path.string()));
    }
    return entry->second;
}

void RecordingFiles::write(Output& output, const format::Chunk& chunk) {
    if (!output.file || output.file->problem()) return;
    if (!std::exchange(output.has_begun, true)) output.file->append(first_);
    output.file->append(chunk);
    if (const auto& problem = output.file->problem())
        problems_.push_back(*problem + ". The recording stops here, and the program runs on");
}

void RecordingFiles::add_process(std::uint32_t channel, const events::ProcessBegan& process) {
    const std::scoped_lock lock(mutex_);
    try {
        by_channel_[channel] =
            only_ != nullptr ? only_ : &open(expand_pattern(*naming_.pattern, process), true);
    } catch (const InputError& error) {
        problems_.push_back(fmt::format("{}. Process {} runs on unrecorded", error.what(), process.pid));
    }
}

void RecordingFiles::append(const format::Chunk& chunk) {
    const std::scoped_lock lock(mutex_);
    if (chunk.channel == 0) {
        for (auto& [name, output] : by_name_) write(output, chunk);
    } else if (const auto found = by_channel_.find(chunk.channel); found != by_channel_.end()) {
        write(*found->second, chunk);
    }
}

void RecordingFiles::begin_if_unused(std::uint32_t pid) {
    if (by_name_.empty()) add_process(0, this_launcher(pid));
}

std::vector<std::string> RecordingFiles::take_problems() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(problems_, {});
}

std::vector<std::filesystem::path> RecordingFiles::paths() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::filesystem::path> all;
    for (const auto& [name, output] : by_name_) {
        if (output.file) all.push_back(output.file->path());
    }
    return all;
}

}  // namespace pinscope::record
