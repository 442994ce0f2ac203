#pragma once

#include <set>

#include "core/base/temporary_folder.hpp"
#include "core/io/import/assembler.hpp"
#include "core/io/import/byte_source.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace pinscope::import {

inline constexpr Bytes largest_packed_database = 4_GiB;

/// A SQLite file, only ever read. One that was cut off gives the rows that it still has.
class Database {
public:
    class Row {
    public:
        explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
        /// 0 for null.
        [[nodiscard]] std::int64_t number(int column) const;
        [[nodiscard]] std::uint64_t id(int column) const {
            return static_cast<std::uint64_t>(number(column));
        }
        [[nodiscard]] std::string_view text(int column) const;
        /// From this column and the next.
        [[nodiscard]] trace::Span span(int column) const {
            return {Nanos(number(column)), Nanos(number(column + 1))};
        }

    private:
        sqlite3_stmt* statement_;
    };

    /// A packed file or a pipe is read into memory first. `path` is empty for standard input.
    Database(const std::filesystem::path& path, ByteSource& source, Progress progress);

    [[nodiscard]] bool has(const std::string& table) const { return tables_.contains(table); }
    [[nodiscard]] bool was_cut() const { return was_cut_; }
    /// Once its rows are read: says if it was cut off, or if its write-ahead log could not be read.
    void note_losses(Assembler& assembler, format::RunDigest& digest) const;

    /// Nothing, if the table is absent. Columns go by name; one that ends with ? may be absent, and is then
    /// null.
    void each(const std::string& table, const std::vector<std::string>& columns,
              const std::function<void(const Row&)>& take);

private:
    void query(const std::string& statement, const std::function<void(const Row&)>& take);

    std::filesystem::path with_its_log(const std::filesystem::path& path);

    std::optional<TemporaryFolder> scratch_;
    std::string image_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
    Progress progress_;
    std::set<std::string> tables_;
    std::uint64_t size_ = 0;
    std::uint64_t rows_read_ = 0;
    bool was_cut_ = false;
    bool may_lack_its_log_ = false;
};

}  // namespace pinscope::import
