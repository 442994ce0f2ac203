#pragma once

#include "core/io/import/assembler.hpp"
#include "core/io/import/byte_source.hpp"

// Each reads one file into the assembler, and throws InputError.
namespace pinscope::import {

class Database;

format::RunDigest read_kineto(ByteSource& source, Assembler& assembler);
format::RunDigest read_nsys(Database& database, Assembler& assembler);
format::RunDigest read_nvprof(Database& database, Assembler& assembler);

}  // namespace pinscope::import
