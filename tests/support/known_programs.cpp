#include "tests/support/known_programs.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pinscope::test {
namespace {

std::set<std::string> ids_after(std::string_view source, std::string_view label) {
    std::set<std::string> ids;
    const auto at = source.find(label);
    if (at == std::string_view::npos) return ids;
    const auto rest = source.substr(at + label.size());
    for (const auto word : split(rest.substr(0, rest.find('\n')), ',')) ids.emplace(trim(word));
    ids.erase("none");
    return ids;
}

void add_cases(std::vector<KnownProgram>& programs) {
    const std::filesystem::directory_iterator folder(source_path("tests/programs/cases"));
    for (const auto& path : std::set<std::filesystem::path>(begin(folder), end(folder))) {
        const std::string source = read_file(path);
        KnownProgram program{.name = path.stem(),
                             .command = {"python3", "cases" / path.filename()},
                             .expected = ids_after(source, "expect:"),
                             .allowed = ids_after(source, "allow:")};
        if (path.extension() == ".cu") program.command = {built("tests/bin/" + program.name)};
        if (program.expected.contains("early-read")) program.options = {"--guard-reads"};
        program.deep =
            program.expected.contains("mostly-unchanged") ||
            program.expected.contains("duplicate-transfer") || program.expected.contains("widened-upload") ||
            program.expected.contains("host-buffer-race") || program.expected.contains("round-trip");
        programs.push_back(program);
        if (!program.expected.empty()) continue;
        program.name += "-deep";
        program.deep = true;
        programs.push_back(program);
    }
}

void add_twins(std::vector<KnownProgram>& programs) {
    const std::set<std::string> need_deep{"duplicate-transfer", "round-trip", "host-buffer-race"};
    const auto add = [&](const std::string& id, const std::string& variant) {
        KnownProgram program{.name = id + '-' + variant,
                             .command = {built("tests/bin/twins"), id, variant},
                             .deep = need_deep.contains(id)};
        if (id == "hidden-staging") program.command = {"python3", "cupy_twins.py", id, variant};
        if (variant == "faulty") program.expected = {id};
        programs.push_back(program);
    };
    for (const char* id :
         {"pageable-transfer", "async-but-pageable", "small-transfers", "sync-readback", "pin-churn",
          "no-overlap", "duplicate-transfer", "round-trip", "pinned-unused", "pinned-oversize",
          "copy-of-mapped", "partial-registration", "host-buffer-race", "hidden-staging"}) {
        add(id, "faulty");
        add(id, "fixed");
    }
    for (const char* name :
         {"clean-one-upload", "clean-last-read", "clean-rare-reads", "clean-each-round-needs-the-last"})
        add(name, "fixed");
}

void add_host_data_twins(std::vector<KnownProgram>& programs) {
    const auto add = [&](const std::string& id, const char* option,
                         std::initializer_list<std::string> names) {
        for (const std::string& name : names) {
            const auto twin = [&](const std::string& variant) {
                return KnownProgram{.name = fmt::format("{}-{}", name, variant),
                                    .command = {built("tests/bin/host_data_twins"), name, variant},
                                    .options = {option}};
            };
            programs.push_back(twin("fixed"));
            // Its blocking copies do take turns with its kernels, and on a slow host that is worth a
            // millisecond.
            if (name == "widened-upload") programs.back().allowed = {"no-overlap"};
            if (!name.starts_with("clean")) programs.emplace_back(twin("faulty")).expected = {id};
        }
    };
    add("early-read", "--guard-reads",
        {"early-read", "early-read-after-another-stream", "early-read-beside-a-neighbour",
         "early-read-of-registered-memory", "clean-covering-waits", "clean-neighbours"});
    add("widened-upload", "--deep",
        {"widened-upload", "widened-doubles", "clean-patterns", "clean-sparse-values", "clean-indices"});
    programs.push_back({.name = "r02_torch_clip_brightness-fixed",
                        .command = {"python3", "cases/r02_torch_clip_brightness.py", "fixed"},
                        .allowed = {"pageable-transfer"},
                        .options = {"--deep"}});
    programs.push_back({.name = "r03_torch_message_unpack-fixed",
                        .command = {"python3", "cases/r03_torch_message_unpack.py", "fixed"},
                        .options = {"--guard-reads"}});
}

/// A statement over several lines has its mark on the last.
bool is_marked(const Json& finding) {
    const std::string file = finding["site"]["file"];
    const auto name = std::filesystem::path(file).filename().string();
    const bool is_case = std::filesystem::exists(source_path("tests/programs/cases/" + name));
    const std::string source =
        read_file(source_path((is_case ? "tests/programs/cases/" : "tests/programs/") + name));
    const auto lines = split(source, '\n');
    auto line = finding["site"]["line"].get<std::size_t>() - 1;
    while (lines.at(line).ends_with(',')) ++line;
    return contains(lines.at(line), "GUILTY " + finding["id"].get<std::string>());
}

void add_device_twins(std::vector<KnownProgram>& programs) {
    const auto add = [&](const std::string& id, std::initializer_list<std::string> names) {
        for (const std::string& name : names) {
            for (const std::string variant : {"faulty", "fixed"}) {
                if (variant == "faulty" && name.starts_with("clean")) continue;
                programs.push_back(
                    {.name = fmt::format("{}-{}", name, variant),
                     .command = {built("tests/bin/device_twins"), name, variant},
                     .deep = id == "mostly-unchanged",
                     .expected = variant == "faulty" ? std::set{id} : std::set<std::string>()});
            }
        }
    };
    add("mostly-unchanged", {"mostly-unchanged", "clean-half-changes"});
    add("narrow-rows", {"narrow-rows", "clean-wide-rows", "clean-rows-end-to-end"});
    add("mapped-reread", {"mapped-reread", "mapped-reread-by-launches", "clean-mapped-read-once",
                          "clean-mapped-long-kernel", "clean-mapped-lookups"});
    add("default-stream-barrier",
        {"default-stream-barrier", "default-stream-barrier-blocking", "clean-kernels-fill-the-gpu",
         "clean-non-blocking-streams", "clean-fork-and-join", "clean-stages-feed-each-other"});
    add("device-alloc-churn", {"device-alloc-churn", "clean-pooled-buffers", "clean-scratch-buffers"});
    add("write-combined-read",
        {"write-combined-read", "clean-write-combined-source", "clean-write-combined-relay"});
}

/// every_call.cu says in a comment what each line must be recorded as.
void expect_commented_rows(const Json& report) {
    std::set<std::string> recorded;
    for (const Json& row : report["recording"]["sites"]) {
        const Json& kind = row["route"].is_null() ? row["flavour"] : row["route"];
        recorded.insert(fmt::format("{}: {} {} {}{}", row["site"]["line"].dump(),
                                    row["direction"].get<std::string>(),
                                    kind.is_null() ? "none" : kind.get<std::string>(), row["count"].dump(),
                                    row["bytes"].is_null() ? "" : ' ' + row["bytes"].dump()));
    }
    std::set<std::string> commented;
    const std::string source = read_file(source_path("tests/programs/every_call.cu"));
    int number = 0;
    for (const auto line : split(source, '\n')) {
        ++number;
        if (const auto at = line.find("  // "); at != std::string_view::npos)
            commented.insert(fmt::format("{}: {}", number, line.substr(at + 5)));
    }
    EXPECT_EQ(recorded, commented);
    const Json& recording = report["recording"];
    EXPECT_EQ(recording["memset_count"], 1);
    EXPECT_EQ(recording["ranges"].at(0)["name"], "copies");
    EXPECT_EQ(recording["failed_calls"].at(0)["error"], "CUDA_ERROR_OUT_OF_MEMORY");
    EXPECT_EQ(recording["allocations"].size(), 4U);
    EXPECT_THAT(recording["calls"].dump(), HasSubstr("cuLaunchHostFunc"));
}

}  // namespace

std::string source_path(std::string_view path) {
    return std::filesystem::path(PINSCOPE_SOURCE_DIR) / path;
}

std::string recording_path(std::string_view name) {
    return source_path(fmt::format("tests/recordings/{}.pinscope", name));
}

std::string KnownProgram::kept_recording() const {
    return recording_path(name);
}

const std::vector<KnownProgram>& known_programs() {
    static const auto all = [] {
        std::vector<KnownProgram> programs{
            {.name = "every_call", .command = {built("tests/bin/every_call")}, .allowed = {"pinned-unused"}}};
        add_device_twins(programs);
        add_cases(programs);
        add_twins(programs);
        add_host_data_twins(programs);
        return programs;
    }();
    return all;
}

void expect_right_report(const KnownProgram& program, const Json& report) {
    EXPECT_EQ(report["source"]["complete"], true);
    EXPECT_EQ(report["source"]["lost_records"], 0);
    EXPECT_FALSE(report["recording"]["calls"].empty());
    std::set<std::string> found;
    for (const Json& finding : report["findings"]) {
        const std::string id = finding["id"];
        if (program.allowed.contains(id)) continue;
        found.insert(id);
        // JAX copies on a thread with no Python.
        EXPECT_TRUE(finding["site"].is_null() ? finding["framework"] == "JAX" : is_marked(finding))
            << finding;
        EXPECT_NE(finding["code"], "");
    }
    EXPECT_EQ(found, program.expected) << report["findings"].dump(1) << report["notes"].dump(1);
    if (program.name == "every_call") expect_commented_rows(report);
}

std::map<std::string, std::uint64_t> counts_in(const Json& report) {
    std::map<std::string, std::uint64_t> counts{{"kernels", report["kernel_count"]},
                                                {"memsets", report["recording"]["memset_count"]}};
    for (const Json& row : report["transfers"])
        counts[row["direction"].get<std::string>() + ' ' + row["host_kind"].get<std::string>()] =
            row["count"];
    return counts;
}

}  // namespace pinscope::test
