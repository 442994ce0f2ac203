#include "core/io/import/open.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include "core/base/child_process.hpp"
#include "core/base/temporary_folder.hpp"
#include "core/base/text.hpp"
#include "core/io/import/database.hpp"
#include "core/io/import/importers.hpp"
#include "core/io/native/pinscope_file.hpp"

namespace pinscope::import {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view what_is_read =
    "pinscope reads its own files, PyTorch profiler traces, Nsight Systems reports and SQLite exports, and "
    "nvprof databases";

bool is_nsys_report(std::string_view start) {
    return start.starts_with("NVIDIA Tegra Profiler Report");
}

[[noreturn]] void refuse(std::string_view start) {
    if (start.empty()) throw InputError("it is empty");
    const std::initializer_list<std::pair<std::string_view, std::string_view>> known{
        {"NVR", "an Nsight Compute report, which holds kernels' counters and no transfers"},
        {"<?xml",
         "XML, such as a Visual Profiler session: open the .nvprof or .prof file that the session names"},
        {"<", "HTML or XML"},
        {"PK\x03\x04", "a zip archive: unpack it first"},
        {"\x28\xB5\x2F\xFD", "packed with zstd: unpack it first"},
        {"\xFD\x37zXZ", "packed with xz: unpack it first"},
        {"BZh", "packed with bzip2: unpack it first"},
        {"PERFILE", "a perf recording"},
        {"%PDF", "a PDF"},
        {"\x7F"
         "ELF",
         "a program: trace it with `pinscope record -- PROGRAM`"},
        {"\x80", "a Python pickle, such as a PyTorch memory snapshot"},
        {"version https://git-lfs", "a Git LFS pointer: run `git lfs pull`"},
        {"\x0A", "a protobuf trace, such as Perfetto's, TensorFlow's or JAX's"}};
    const auto* kind =
        std::ranges::find_if(known, [&](const auto& entry) { return start.starts_with(entry.first); });
    throw InputError(fmt::format(
        "it is {}. {}", kind != known.end() ? kind->second : "of no kind that is known here", what_is_read));
}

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
            ByteSource source(std::move(file), progress);
            return add(is_standard_input(path) ? fs::path() : path, source, progress);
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
    format::RunDigest add(const fs::path& path, ByteSource& source, const Progress& progress) {
        const std::string_view start = source.start();
        const std::string_view text = trim(start);
        if (!start.empty() && format::magic.starts_with(start.substr(0, format::magic.size())))
            return own_.add([&] { return source.next(); });
        if (start.starts_with("SQLite format 3")) return add_database(path, source, progress);
        if (text.starts_with('{') || text.starts_with('[') || (text.empty() && !start.empty()))
            return read_kineto(source, assembler_for("kineto", "PyTorch's profiler"));
        if (is_nsys_report(start)) return add_nsys_report(path, source, progress);
        refuse(start);
    }

    Assembler& assembler_for(const std::string& format, const std::string& tool) {
        if (!assembler_) assembler_.emplace().recording = {.format = format, .tool = tool};
        if (assembler_->recording.format != format)
            throw InputError(
                "it is from another profiler than the files before it: open them apart, or compare them");
        return *assembler_;
    }

    format::RunDigest add_database(const fs::path& path, ByteSource& source, const Progress& progress) {
        Database database(path, source, progress);
        const bool is_nsys = database.has("StringIds");
        if (!is_nsys && !database.has("StringTable")) {
            throw InputError(
                database.was_cut()
                    ? "it is a SQLite file that is cut off before its list of tables"
                    : fmt::format("it is a SQLite database, but not Nsight Systems' or nvprof's. {}",
                                  what_is_read));
        }
        auto digest = is_nsys ? read_nsys(database, assembler_for("nsys", "Nsight Systems"))
                              : read_nvprof(database, assembler_for("nvprof", "nvprof"));
        if (database.was_cut()) {
            assembler_->recording.was_cut = true;
            digest.mark_cut();
        }
        if (database.may_lack_its_log()) {
            assembler_->trace.add_note(
                {.id = "log-missing",
                 .text = "The database came packed or through a pipe, so rows that were still in its "
                         "write-ahead log, the -wal file, are not here."});
        }
        return digest;
    }

    format::RunDigest add_nsys_report(const fs::path& path, ByteSource& source, const Progress& progress) {
        const TemporaryFolder folder;
        const auto exported = folder.path() / "export.sqlite";
        fs::path report = folder.path() / "report.nsys-rep";
        if (std::error_code problem; fs::is_regular_file(path, problem) && !source.is_packed()) {
            report = fs::absolute(path);
        } else {
            const File copy = File::create(report);
            for (std::string part; !(part = source.next()).empty();) copy.write(part);
        }
        const File log = File::create(folder.path() / "log");
        const auto advice =
            fmt::format("nsys export --type sqlite {}", path.empty() ? "FILE" : shell_quoted(path.native()));
        std::optional<ChildProcess> nsys;
        try {
            nsys.emplace(Command{
                .arguments = {"nsys", "export", "--type", "sqlite", "--output", exported, report},
                .descriptors = {{STDOUT_FILENO, log.descriptor()}, {STDERR_FILENO, log.descriptor()}}});
        } catch (const InputError&) {
            throw InputError(
                "it is an Nsight Systems report, which only nsys can read, and nsys is not on the PATH. "
                "Where it is, run this and open the result: " +
                advice);
        }
        for (; !nsys->poll(); usleep(20'000)) {
            if (progress) progress(0);
        }
        if (std::error_code problem; nsys->wait().shell_code() != 0 || !fs::exists(exported, problem)) {
            throw InputError(fmt::format("`{}` {}: {}", advice, nsys->wait().describe(),
                                         trim(read_file(folder.path() / "log")).substr(0, 400)));
        }
        ByteSource database(File::open(exported), progress);
        return add_database(exported, database, progress);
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
    const auto files = each_once(paths);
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
