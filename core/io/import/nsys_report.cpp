// Nsight Systems' own format, which only nsys can read: it is asked for a SQLite export.
#include <fmt/format.h>
#include <unistd.h>

#include "core/base/child_process.hpp"
#include "core/base/temporary_folder.hpp"
#include "core/base/text.hpp"
#include "core/io/import/importers.hpp"

namespace pinscope::import {

bool is_nsys_report(Input& input) {
    return input.start().starts_with("NVIDIA Tegra Profiler Report");
}

format::RunDigest read_nsys_report(Input& input, Assembler& assembler) {
    namespace fs = std::filesystem;
    const fs::path& path = input.path();
    const TemporaryFolder folder;
    const auto exported = folder.path() / "export.sqlite";
    fs::path report = folder.path() / "report.nsys-rep";
    if (std::error_code problem; fs::is_regular_file(path, problem) && !input.source().is_packed()) {
        report = fs::absolute(path);
    } else {
        const File copy = File::create(report);
        for (std::string part; !(part = input.source().next()).empty();) copy.write(part);
    }
    const File log = File::create(folder.path() / "log");
    const auto advice =
        fmt::format("nsys export --type sqlite {}", path.empty() ? "FILE" : shell_quoted(path.native()));
    std::optional<ChildProcess> nsys;
    try {
        nsys.emplace(
            Command{.arguments = {"nsys", "export", "--type", "sqlite", "--output", exported, report},
                    .descriptors = {{STDOUT_FILENO, log.descriptor()}, {STDERR_FILENO, log.descriptor()}}});
    } catch (const InputError&) {
        throw InputError(
            "it is an Nsight Systems report, which only nsys can read, and nsys is not on the PATH. "
            "Where it is, run this and open the result: " +
            advice);
    }
    for (; !nsys->poll(); usleep(20'000)) {
        if (input.progress()) input.progress()(0);
    }
    if (std::error_code problem; nsys->wait().shell_code() != 0 || !fs::exists(exported, problem)) {
        throw InputError(fmt::format("`{}` {}: {}", advice, nsys->wait().describe(),
                                     trim(read_file(folder.path() / "log")).substr(0, 400)));
    }
    Input database(exported, File::open(exported), input.progress());
    return importer_for(database).read(database, assembler);
}

}  // namespace pinscope::import
