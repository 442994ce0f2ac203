#pragma once

#include "core/io/import/byte_source.hpp"
#include "core/io/import/database.hpp"

namespace pinscope::import {

/// One file, as the importers are shown it.
class Input {
public:
    /// `path` is empty for standard input.
    Input(std::filesystem::path path, File file, Progress progress)
        : path_(std::move(path)), progress_(std::move(progress)), source_(std::move(file), progress_) {}

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    [[nodiscard]] const Progress& progress() const { return progress_; }
    [[nodiscard]] ByteSource& source() { return source_; }
    /// Its first part, unpacked: some 128 KiB.
    [[nodiscard]] std::string_view start() const { return source_.start(); }

    /// Null unless it is a SQLite file. Throws InputError.
    Database* database() {
        if (!start().starts_with("SQLite format 3")) return nullptr;
        return database_ ? &*database_ : &database_.emplace(path_, source_, progress_);
    }
    bool has_table(const std::string& name) { return database() != nullptr && database()->has(name); }

private:
    std::filesystem::path path_;
    Progress progress_;
    ByteSource source_;
    std::optional<Database> database_;
};

}  // namespace pinscope::import
