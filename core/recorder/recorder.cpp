#include "core/recorder/recorder.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/model/boosted_command.hpp"

namespace pinscope::record {

std::vector<std::filesystem::path> inputs_of(const Command& command) {
    std::vector<std::filesystem::path> inputs{"/proc/self/fd/0"};
    for (std::string word : command.arguments) {
        inputs.push_back(command.folder / word);
        inputs.push_back(command.folder / word.substr(word.find('=') + 1));
        std::ranges::replace_if(
            word, [](char letter) { return contains("=,<>|&;()'\"\t\n", {&letter, 1}); }, ' ');
        for (const auto part : split(word, ' ')) {
            // A script may well speak of the recording itself.
            if (!part.empty() && !part.ends_with(".pinscope")) inputs.push_back(command.folder / part);
        }
    }
    return inputs;
}

std::string Options::program_name() const {
    const auto& words = command.arguments;
    if (words.empty())
        throw InputError("name a program to record, as in: pinscope record -- python train.py");
    const auto script =
        std::ranges::find_if(words, [](const std::string& word) { return word.ends_with(".py"); });
    const std::string name =
        std::filesystem::path(script != words.end() ? *script : without_boost(words).front()).stem();
    return name.empty() ? "recording" : name;
}

format::RecordingStart Options::start() const {
    using enum trace::Capability;
    if (light && (deep || link))
        throw InputError(
            "a light recording has only copies and waits, so it cannot also be deep or measure the link");
    if (light && guards_reads)
        throw InputError("a light recording does not see events and launches, so it cannot guard reads");
    const bool sees_arguments = reads_arguments && !light;
    return {.command = is_private ? std::vector{program_name()} : command.arguments,
            .date = utc_now(),
            .deep = deep,
            .link = link,
            .reads_arguments = sees_arguments,
            .delay = delay,
            .duration = duration,
            .began = std::chrono::system_clock::now().time_since_epoch(),
            .light = light,
            .guards_reads = guards_reads,
            .capture = capture,
            .shows = trace::Capabilities()
                         .add_if(true, {host_addresses})
                         .add_if(!light, {kernels, copy_times, copy_shapes, ordering, device_allocations,
                                          launch_stacks, host_samples, kernel_shapes})
                         .add_if(sees_arguments, {kernel_arguments})
                         .add_if(deep, {fingerprints, chunk_hashes, value_surveys})
                         .add_if(guards_reads, {guarded_reads})};
}

}  // namespace pinscope::record
