#include "core/io/import/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include "core/base/text.hpp"

namespace pinscope::import {
namespace {

/// As the header states it; 0 if it does not.
std::uint64_t stated_size(std::string_view header) {
    const auto big_endian = [&](std::size_t at, std::size_t length) {
        std::uint64_t value = 0;
        for (const char byte : header.substr(at, length))
            value = (value << 8U) | static_cast<unsigned char>(byte);
        return value;
    };
    if (header.size() < 100) throw InputError("it is a SQLite file that is cut off within its header");
    const std::uint64_t page_size = big_endian(16, 2);
    return big_endian(28, 4) * (page_size == 1 ? 65536 : page_size);
}

/// Immutable, so that SQLite takes no lock and leaves no journal beside the user's file.
std::string uri_of(const std::filesystem::path& path) {
    std::string uri = "file://";
    for (const char letter : std::filesystem::absolute(path).string())
        uri += letter == '/' ? "/" : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    return uri + "?immutable=1";
}

}  // namespace

std::int64_t Database::Row::number(int column) const {
    return sqlite3_column_int64(statement_, column);
}

std::string_view Database::Row::text(int column) const {
    const auto* letters = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
    return letters != nullptr ? letters : "";
}

// Committed rows may still lie in a log beside the file, and a journal may undo some that are in it. SQLite
// writes as it applies either, so it gets a copy. Empty if there is neither.
std::filesystem::path Database::with_its_log(const std::filesystem::path& path) {
    namespace fs = std::filesystem;
    const std::string real = fs::canonical(path);
    fs::path copy;
    for (const char* ending : {"-wal", "-journal"}) {
        std::error_code problem;
        const auto log_size = fs::file_size(real + ending, problem);
        if (problem || log_size == 0) continue;
        if (!scratch_) fs::copy_file(real, copy = scratch_.emplace().path() / "copy", problem);
        if (!problem) fs::copy_file(real + ending, copy.string() + ending, problem);
        if (problem)
            throw InputError(
                fmt::format("it cannot be copied with its log, {}{}: {}", real, ending, problem.message()));
        for (const fs::path& file : {copy, fs::path(copy.string() + ending)})
            fs::permissions(file, fs::perms::owner_write, fs::perm_options::add);
        size_ += log_size;
    }
    return copy;
}

Database::Database(const std::filesystem::path& path, ByteSource& source, Progress progress)
    : connection_(nullptr, sqlite3_close), progress_(std::move(progress)) {
    std::error_code problem;
    // SQLite follows links by name, which fails for a file that is open and has none.
    const bool is_on_disk = !source.is_packed() && std::filesystem::is_regular_file(
                                                       std::filesystem::canonical(path, problem), problem);
    for (std::string part; !is_on_disk && !(part = source.next()).empty();) {
        image_ += part;
        if (image_.size() > largest_packed_database.count)
            throw InputError(fmt::format("it unpacks to more than {}: unpack it first",
                                         format_bytes(largest_packed_database)));
    }
    size_ = is_on_disk ? std::filesystem::file_size(path, problem) : image_.size();
    was_cut_ = size_ < stated_size(source.start());
    const auto copy = is_on_disk ? with_its_log(path) : std::filesystem::path();
    may_lack_its_log_ = !is_on_disk && image_[18] == 2;

    sqlite3* opened = nullptr;
    int result =
        copy.empty()
            ? sqlite3_open_v2(is_on_disk ? uri_of(path).c_str() : ":memory:", &opened,
                              SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr)
            : sqlite3_open_v2(copy.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(opened);
    if (result == SQLITE_OK && !is_on_disk) {
        image_[18] = image_[19] = 1;  // Memory has no write-ahead log.
        const auto size = static_cast<sqlite3_int64>(image_.size());
        result = sqlite3_deserialize(opened, "main", reinterpret_cast<unsigned char*>(image_.data()), size,
                                     size, SQLITE_DESERIALIZE_READONLY);
    }
    if (result != SQLITE_OK)
        throw InputError(fmt::format("SQLite cannot open it: {}", sqlite3_errstr(result)));
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, static_cast<int>((64_MiB).count));
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    // This makes SQLite bear with a file that is shorter than its header says.
    if (was_cut_) sqlite3_db_config(opened, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, nullptr);
    query("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0",
          [&](const Row& row) { tables_.emplace(row.text(0)); });
}

void Database::query(const std::string& statement, const std::function<void(const Row&)>& take) {
    sqlite3_stmt* prepared = nullptr;
    int result = sqlite3_prepare_v2(connection_.get(), statement.c_str(), -1, &prepared, nullptr);
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(prepared, sqlite3_finalize);
    if (result == SQLITE_OK) {
        while ((result = sqlite3_step(prepared)) == SQLITE_ROW) {
            // Damaged pages can point at one another, and so give rows without end.
            if (++rows_read_ > size_)
                throw InputError("it is damaged: it gives more rows than it has room for");
            constexpr double usual_row_size = 60;
            if (progress_ && rows_read_ % 4096 == 0)
                progress_(std::min(
                    1.0, usual_row_size * static_cast<double>(rows_read_) / static_cast<double>(size_)));
            take(Row(prepared));
        }
    }
    if (result != SQLITE_DONE && (!was_cut_ || result != SQLITE_CORRUPT))
        throw InputError(fmt::format("it is damaged: SQLite says \"{}\"", sqlite3_errmsg(connection_.get())));
}

void Database::each(const std::string& table, const std::vector<std::string>& columns,
                    const std::function<void(const Row&)>& take) {
    if (!has(table)) return;
    // This leaves out computed columns, which could be made to run for ever.
    std::set<std::string> present;
    query(fmt::format("PRAGMA table_info({})", table), [&](const Row& row) { present.emplace(row.text(1)); });
    std::vector<std::string> selected;
    for (const std::string& column : columns) {
        const std::string name = column.substr(0, column.find('?'));
        if (!present.contains(name) && name == column)
            throw InputError(fmt::format("its table {} has no column {}", table, name));
        selected.push_back(present.contains(name) ? '[' + name + ']' : "NULL");
    }
    query(fmt::format("SELECT {} FROM {} NOT INDEXED", join(selected, ","), table), take);
}

void Database::note_losses(Assembler& assembler, format::RunDigest& digest) const {
    if (was_cut_) assembler.mark_cut(digest);
    if (may_lack_its_log_) {
        assembler.trace.add_note(
            {.id = "log-missing",
             .text = "The database came packed or through a pipe, so rows that were still in its "
                     "write-ahead log, the -wal file, are not here."});
    }
}

}  // namespace pinscope::import
