#pragma once

#include "tests/support/known_programs.hpp"

namespace pinscope::test {

/// The bytes of a file in fixtures/; for SQL, of the database that it makes.
std::string fixture(const std::string& name);
std::string database_from(const std::string& sql);
std::string gzipped(std::string_view content);

/// As `report --format json` gives it. Throws InputError.
Json report_of(std::string_view content);

/// "h2d pageable 1 4096 701000" for each row: count, bytes and nanoseconds.
std::vector<std::string> transfers_in(const Json& report);

}  // namespace pinscope::test
