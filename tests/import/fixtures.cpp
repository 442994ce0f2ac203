#include "tests/import/fixtures.hpp"

#include <fmt/format.h>
#include <sqlite3.h>
#include <zlib.h>

#include "core/io/import/open.hpp"
#include "core/report/report.hpp"

namespace pinscope::test {

std::string database_from(const std::string& sql) {
    const Scratch scratch;
    sqlite3* database = nullptr;
    sqlite3_open((scratch / "made").c_str(), &database);
    const std::string script = "PRAGMA page_size = 512; PRAGMA synchronous = OFF;\n" + sql;
    EXPECT_EQ(sqlite3_exec(database, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database);
    sqlite3_close(database);
    return read_file(scratch / "made");
}

std::string fixture(const std::string& name) {
    const std::string content = read_file(source_path("tests/import/fixtures/" + name));
    return name.ends_with(".sql") ? database_from(content) : content;
}

std::string gzipped(std::string_view content) {
    const Scratch scratch;
    gzFile file = gzopen((scratch / "made").c_str(), "wb");
    gzfwrite(content.data(), 1, content.size(), file);
    gzclose(file);
    return read_file(scratch / "made");
}

Json report_of(std::string_view content) {
    const Scratch scratch;
    // The name says nothing, or misleads.
    return Json::parse(
        report::as_json(analysis::analyse(import::open({scratch.write("my tráce?#%.txt", content)}))));
}

std::vector<std::string> transfers_in(const Json& report) {
    std::vector<std::string> rows;
    for (const Json& row : report["transfers"]) {
        rows.push_back(fmt::format("{} {} {} {} {}", row["direction"].get<std::string>(),
                                   row["host_kind"].get<std::string>(), row["count"].dump(),
                                   row["bytes"].dump(), row["duration_ns"].dump()));
    }
    return rows;
}

}  // namespace pinscope::test
