#include "core/io/native/overwriting.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"
#include "core/io/native/chunks.hpp"

namespace pinscope::format {
namespace {

namespace fs = std::filesystem;

bool is_named_as_source(const fs::path& path) {
    static const auto endings = split(
        ".py .pyi .pyx .ipynb .cu .cuh .ptx .cl .hip .c .cc .cpp .cxx .h .hh .hpp .hxx .inl .f .f90 .cuf .rs "
        ".go .jl "
        ".java .cs .js .ts .m .r .lua .sh .bash .sbatch .slurm .cmake .mk .toml .yaml .yml",
        ' ');
    const std::string name = lower(path.filename().native());
    return std::ranges::count(endings, lower(path.extension().native())) > 0 || name == "makefile" ||
           name == "dockerfile" || name == "cmakelists.txt" || name == "lesson.md";
}

/// A PyTorch trace may describe many GPUs before its first event. UTF-16 is told by its letters like any
/// other.
bool is_chrome_trace(const File& file, std::string text) {
    constexpr std::size_t most_read = std::size_t{4} << 20U;
    for (std::string part; text.size() < most_read && !(part = file.read_some()).empty();) text += part;
    std::erase_if(text, [](char letter) { return static_cast<signed char>(letter) <= ' '; });
    if (text.starts_with(own_perfetto_start) && !contains(text, R"("correlation":)") &&
        !contains(text, R"("cpu_op")"))
        return false;
    return (text.starts_with('{') &&
            (contains(text, R"("traceEvents":)") || contains(text, R"("deviceProperties":)"))) ||
           (text.starts_with("[{") && contains(text, R"("ph":)"));
}

/// XLA's protobuf has no mark, but starts with the name of a host or a device.
bool is_xla_profile(std::string_view start) {
    const std::string_view head = start.substr(0, 40);
    return head.starts_with('\n') && contains(head, "\x12") &&
           (contains(head, "/host:") || contains(head, "/device:"));
}

/// Empty if it may go.
std::string_view what_would_be_lost(const File& file, Output output) {
    const std::string start = file.read_some();
    const auto starts_with_any = [&](std::initializer_list<std::string_view> marks) {
        return std::ranges::any_of(marks, [&](std::string_view mark) { return start.starts_with(mark); });
    };
    if (start.starts_with(magic)) return output == Output::pinscope_file ? "" : "holds measurements";
    if (start.starts_with("#!")) return "is source code";
    if (starts_with_any({"\177ELF", "\x50\xED\x55\xBA"})) return "is a program";
    if (starts_with_any({"\x1F\x8B", "\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "BZh", "PK\x03\x04"}))
        return "is a packed file, such as a trace";
    if (starts_with_any({"SQLite format 3", "NVIDIA Tegra Profiler Report", "NVR"}) ||
        is_xla_profile(start) || is_chrome_trace(file, start))
        return "holds a trace";
    return {};
}

}  // namespace

void require_overwritable(const fs::path& path, Output output, std::span<const fs::path> inputs) {
    std::error_code problem;
    if (!fs::is_regular_file(path, problem)) return;
    const auto refuse = [&](std::string_view what) {
        throw InputError(fmt::format("{} {}, and the output would overwrite it: choose another name",
                                     path.string(), what));
    };
    if (is_named_as_source(path) || is_named_as_source(fs::canonical(path, problem)))
        refuse("is source code");
    // On some file systems every file is executable, so that counts only for a name with no ending.
    if (!path.has_extension() && access(path.c_str(), X_OK) == 0 && fs::file_size(path, problem) > 0)
        refuse("is a program");
    const File file = File::open(path);
    if (output == Output::report && flock(file.descriptor(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        refuse("is being written by another pinscope");
    if (const auto loss = what_would_be_lost(file, output); !loss.empty()) refuse(loss);
    if (std::ranges::any_of(inputs,
                            [&](const fs::path& input) { return fs::equivalent(input, path, problem); }))
        refuse("is an input");
}

}  // namespace pinscope::format
