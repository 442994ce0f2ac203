#include "core/io/import/importers.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pinscope::import {
namespace {

constexpr std::array importers{
#define IMPORTER(...) Importer{__VA_ARGS__},
#include "core/io/import/importers.def"
#undef IMPORTER
};

std::string what_is_read() {
    std::vector<std::string> kinds{"its own files"};
    for (const Importer& importer : importers) {
        if (kinds.back() != importer.files) kinds.emplace_back(importer.files);
    }
    return "pinscope reads " + join_as_prose(kinds);
}

std::string_view other_kind(std::string_view start) {
    const std::initializer_list<std::pair<std::string_view, std::string_view>> known{
        {"NVR", "an Nsight Compute report, which holds kernels' counters and no transfers"},
        {"<?xml",
         "XML, such as a Visual Profiler session: open the .nvprof or .prof file that the session names"},
        {"SQLite format 3", "a SQLite database, but not Nsight Systems' or nvprof's"},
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
        {"\x0A", "a protobuf that is no .xplane.pb, such as a Perfetto trace or a profile's summary"}};
    const auto* kind =
        std::ranges::find_if(known, [&](const auto& entry) { return start.starts_with(entry.first); });
    return kind != known.end() ? kind->second : "of no kind that is known here";
}

}  // namespace

const Importer& importer_for(Input& input) {
    if (input.start().empty()) throw InputError("it is empty");
    for (const Importer& importer : importers) {
        if (importer.recognises(input)) return importer;
    }
    if (const Database* database = input.database(); database != nullptr && database->was_cut())
        throw InputError("it is a SQLite file that is cut off before its list of tables");
    throw InputError(fmt::format("it is {}. {}", other_kind(input.start()), what_is_read()));
}

}  // namespace pinscope::import
