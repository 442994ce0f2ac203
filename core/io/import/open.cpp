#include "core/io/import/open.hpp"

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

class Opener {
public:
    void add(const fs::path& path, const Progress& progress) {
        ByteSource source(File::open(path), progress);
        const std::string_view start = source.start();
        const std::string_view text = trim(start);
        if (!start.empty() && format::magic.starts_with(start.substr(0, format::magic.size()))) {
            own_.add([&] { return source.next(); });
        } else if (start.starts_with("SQLite format 3")) {
            add_database(path, source, progress);
        } else if (text.starts_with('{') || text.starts_with('[') || (text.empty() && !start.empty())) {
            read_kineto(source, assembler_for("kineto"));
        } else if (is_nsys_report(start)) {
            add_nsys_report(path, progress);
        } else {
            refuse(start);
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
        document.recording->trace = std::make_shared<trace::Trace>(std::move(assembler_->trace));
        return document;
    }

private:
    Assembler& assembler_for(const std::string& format) {
        if (!assembler_) assembler_.emplace().recording.format = format;
        if (assembler_->recording.format != format)
            throw InputError(
                "it is from another profiler than the files before it: open them apart, or compare them");
        return *assembler_;
    }

    void add_database(const fs::path& path, ByteSource& source, const Progress& progress) {
        Database database(path, source, progress);
        if (database.has("StringIds")) {
            read_nsys(database, assembler_for("nsys"));
        } else if (database.has("StringTable")) {
            read_nvprof(database, assembler_for("nvprof"));
        } else {
            throw InputError(
                database.was_cut()
                    ? "it is a SQLite file that is cut off before its list of tables"
                    : fmt::format("it is a SQLite database, but not Nsight Systems' or nvprof's. {}",
                                  what_is_read));
        }
        if (database.was_cut()) assembler_->recording.is_complete = false;
    }

    void add_nsys_report(const fs::path& path, const Progress& progress) {
        const TemporaryFolder folder;
        const auto exported = folder.path() / "export.sqlite";
        const File log = File::create(folder.path() / "log", File::IfExists::keep);
        const auto advice = fmt::format("nsys export --type sqlite {}", shell_quoted(path.native()));
        std::optional<ChildProcess> nsys;
        try {
            nsys.emplace(Command{
                .arguments = {"nsys", "export", "--type", "sqlite", "--output", exported, fs::absolute(path)},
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
        ByteSource source(File::open(exported), progress);
        add_database(exported, source, progress);
    }

    format::FileReader own_;
    std::optional<Assembler> assembler_;
};

}  // namespace

format::Document open(const std::vector<fs::path>& paths, const Progress& progress) {
    Opener opener;
    std::set<fs::path> opened;
    for (const auto& path : paths) {
        // A file that is named twice would count twice.
        std::error_code problem;
        if (const auto real = fs::canonical(path, problem); !problem && !opened.insert(real).second) continue;
        const auto overall = [&](double share) {
            if (progress)
                progress((static_cast<double>(&path - paths.data()) + share) /
                         static_cast<double>(paths.size()));
        };
        try {
            opener.add(path, overall);
        } catch (const InputError& error) {
            if (std::string_view(error.what()).starts_with("cannot open")) throw;
            throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
        }
    }
    return std::move(opener).finish();
}

}  // namespace pinscope::import
