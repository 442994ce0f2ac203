#include "core/lab/user_kernel/source.hpp"

#include <fmt/format.h>

#include <regex>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/text.hpp"
#include "core/model/lab/plan.hpp"
#include "kernels/shapes.hpp"

namespace pinscope::own {
namespace {

constexpr Bytes largest_code = 64_MiB;

void add_headers(const std::string& source, const std::filesystem::path& beside,
                 const std::filesystem::path& kernels_folder, std::set<std::filesystem::path>& headers) {
    static const std::regex include(R"(#\s*include\s*["<]([^">]{1,1000})[">])");
    const std::string code = without_comments(source);
    for (std::sregex_iterator at(code.begin(), code.end(), include); at != std::sregex_iterator(); ++at) {
        for (const auto& folder : {beside, kernels_folder}) {
            const auto path = (folder / at->str(1)).lexically_normal();
            if (std::error_code problem;
                std::filesystem::is_regular_file(path, problem) && headers.insert(path).second)
                add_headers(read_file(path), path.parent_path(), kernels_folder, headers);
        }
    }
}

}  // namespace

CodeKind kind_of(std::string_view code) {
    if (code.starts_with("\177ELF")) return CodeKind::cubin;
    if (code.starts_with("\x50\xED\x55\xBA")) return CodeKind::fatbin;
    return trim(without_comments(code.substr(0, 4096))).starts_with(".version") ? CodeKind::ptx
                                                                                : CodeKind::source;
}

lab::OwnKernel from_file(const std::filesystem::path& path) {
    const File file = File::open(path);
    lab::OwnKernel kernel{.name = path.filename(), .folder = std::filesystem::absolute(path).parent_path()};
    for (std::string part; !(part = file.read_some()).empty();) {
        kernel.code += part;
        if (kernel.code.size() > largest_code.count)
            throw InputError(
                fmt::format("{} is larger than the limit of {}", path.string(), format_bytes(largest_code)));
    }
    if (is_text(kernel.code)) kernel.code = as_plain_text(kernel.code);
    if (trim(kernel.code).empty()) throw InputError(path.string() + " is empty");
    if (is_text(kernel.code) && contains(kernel.code, std::string(1, '\0')))
        throw InputError(path.string() + " is not CUDA source, PTX, a cubin or a fatbin");
    return kernel;
}

lab::OwnKernel from_built_in(std::string_view name) {
    const kernels::KernelInfo& info = lab::kernel_named(name);
    lab::OwnKernel kernel = from_file(data_path("kernels/" + info.file_stem() + ".cu"));
    kernel.folder.clear();
    kernel.entry = info.entry_point();
    kernel.block = std::to_string(kernels::threads_per_block);
    const std::string type = info.takes_floats ? "float" : "uint32";
    std::vector<std::string> arguments;
    if (info.only_moves()) {
        for (unsigned move = 0; move < info.inputs + (info.has_output() ? 1 : 0); ++move)
            arguments.insert(arguments.end(), {"in:uint32", "out:uint32"});
        arguments.emplace_back("count:uint64");
        kernel.grid = fmt::format("n/{}", 4 * kernels::threads_per_block);
    } else {
        constexpr std::size_t sample = std::size_t{1} << 20U;
        const std::size_t outputs = info.output_length(sample);
        const std::string length = outputs == 1 ? "1" : fmt::format("n/{}", sample / outputs);
        arguments.assign(info.inputs, "in:" + type);
        arguments.insert(arguments.end(), {fmt::format("out:{}[{}]", type, length), "count:uint64",
                                           "scalar:uint64=0", fmt::format("count:uint64[{}]", length)});
        kernel.grid = outputs == 1 ? "1"
                                   : fmt::format("n/{}", sample / outputs * kernels::threads_per_block /
                                                             info.threads_per_output);
    }
    std::ranges::transform(arguments, std::back_inserter(kernel.arguments), lab::Argument::parse);
    return kernel;
}

std::set<std::filesystem::path> headers_of(const lab::OwnKernel& kernel) {
    std::set<std::filesystem::path> headers;
    if (kind_of(kernel.code) == CodeKind::source && !kernel.folder.empty())
        add_headers(kernel.code, kernel.folder, kernel.folder, headers);
    return headers;
}

std::string without_comments(std::string_view source) {
    std::string code;
    while (!source.empty()) {
        const std::string_view end = source.starts_with("//") ? "\n" : "*/";
        if (source.starts_with("//") || source.starts_with("/*")) {
            const auto at = source.find(end, 2);
            source.remove_prefix(at == std::string_view::npos ? source.size() : at + end.size());
            code += ' ';
        } else {
            code += std::isspace(static_cast<unsigned char>(source.front())) != 0 ? ' ' : source.front();
            source.remove_prefix(1);
        }
    }
    return code;
}

}  // namespace pinscope::own
