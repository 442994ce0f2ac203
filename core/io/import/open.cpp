#include "core/io/import/open.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "core/base/text.hpp"
#include "core/io/import/importers.hpp"
#include "core/io/import/log_folder.hpp"
#include "core/io/native/pinscope_file.hpp"

namespace pinscope::import {
namespace {

namespace fs = std::filesystem;

bool is_standard_input(const fs::path& path) {
    return path == "-";
}

std::string name_of(const fs::path& path) {
    return is_standard_input(path) ? "standard input" : path.string();
}

File open_input(const fs::path& path) {
    if (!is_standard_input(path)) return File::open(path);
    if (isatty(STDIN_FILENO) != 0)
        throw InputError("- reads standard input, which is the terminal: pipe a trace in");
    return {fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), name_of(path)};
}

class Opener {
public:
    format::RunDigest add(const fs::path& path, const Progress& progress) {
        File file = open_input(path);
        try {
            Input input(is_standard_input(path) ? fs::path() : path, std::move(file), progress);
            return add(input);
        } catch (const InputError& error) {
            throw InputError(fmt::format("cannot read {}: {}", name_of(path), error.what()));
        }
    }

    format::Document finish() && {
        format::Document document = std::move(own_).finish();
        if (!assembler_) return document;
        if (document.recording)
            throw InputError(
                "pinscope's recordings and another profiler's traces cannot be merged: open them apart, or "
                "compare them");
        assembler_->trace.sort();
        document.recording = std::move(assembler_->recording);
        if (const auto used = assembler_->trace.gpus_used(); !used.empty())
            document.recording->gpu = used.front();
        document.recording->trace = std::make_shared<trace::Trace>(std::move(assembler_->trace));
        return document;
    }

private:
    format::RunDigest add(Input& input) {
        const std::string_view start = input.start();
        if (!start.empty() && format::magic.starts_with(start.substr(0, format::magic.size())))
            return own_.add([&] { return input.source().next(); });
        const Importer& importer = importer_for(input);
        if (!assembler_)
            assembler_.emplace().recording = {.format = std::string(importer.id),
                                              .tool = std::string(importer.tool)};
        if (assembler_->recording.format != importer.id)
            throw InputError(
                "it is from another profiler than the files before it: open them apart, or compare them");
        return importer.read(input, *assembler_);
    }

    format::FileReader own_;
    std::optional<Assembler> assembler_;
};

/// For each file that adds nothing, the one that holds its run.
std::map<std::size_t, std::size_t> repeats_in(const std::vector<format::RunDigest>& digests) {
    std::map<std::size_t, std::size_t> repeats;
    std::map<std::uint64_t, std::vector<std::size_t>> kept;
    for (std::size_t file = 0; file < digests.size(); ++file) {
        auto& alike = kept[digests[file].identity()];
        const auto same = std::ranges::find_if(alike, [&](std::size_t other) {
            return digests[file].is_within(digests[other]) || digests[other].is_within(digests[file]);
        });
        if (same == alike.end()) {
            alike.push_back(file);
        } else if (digests[file].is_within(digests[*same])) {
            repeats[file] = *same;
        } else {
            repeats[std::exchange(*same, file)] = file;
        }
    }
    return repeats;
}

std::vector<fs::path> each_once(const std::vector<fs::path>& paths) {
    std::vector<fs::path> distinct;
    std::set<fs::path> seen;
    for (const auto& path : paths) {
        std::error_code problem;
        const auto real = is_standard_input(path) ? path : fs::canonical(path, problem);
        if (problem || seen.insert(real).second) distinct.push_back(path);
    }
    return distinct;
}

}  // namespace

format::Document open(const std::vector<fs::path>& paths, const Progress& progress) {
    const auto files = each_once(with_log_folders_opened(paths));
    std::optional<Opener> opener(std::in_place);
    std::vector<format::RunDigest> digests;
    digests.reserve(files.size());
    for (const auto& file : files) {
        digests.push_back(opener->add(file, [&](double share) {
            if (progress)
                progress((static_cast<double>(digests.size()) + share) / static_cast<double>(files.size()));
        }));
    }
    const auto repeats = repeats_in(digests);
    if (repeats.empty()) {
        format::Document document = std::move(*opener).finish();
        std::ranges::transform(files, std::back_inserter(document.files), name_of);
        return document;
    }

    // This is rare, so the others are simply read again.
    opener.reset();
    const auto [repeat, original] = *repeats.begin();
    const auto same =
        fmt::format("{} holds the same run as {}", name_of(files[repeat]), name_of(files[original]));
    std::vector<fs::path> others;
    for (std::size_t file = 0; file < files.size(); ++file) {
        if (repeats.contains(file)) continue;
        if (std::error_code problem;
            is_standard_input(files[file]) || !fs::is_regular_file(files[file], problem))
            throw InputError(same + ": leave one out");
        others.push_back(files[file]);
    }
    format::Document document = open(others, progress);
    if (document.recording) {
        document.recording->repeats = fmt::format(
            "{}, and so is left out{}.", same,
            repeats.size() > 1 ? ", like " + counted(repeats.size() - 1, "more repeat", "more repeats") : "");
    }
    return document;
}

}  // namespace pinscope::import
