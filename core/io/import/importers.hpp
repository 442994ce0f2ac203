#pragma once

#include "core/io/import/assembler.hpp"
#include "core/io/import/input.hpp"

namespace pinscope::import {

/// Leaves the input's bytes for the reader.
using Recogniser = bool(Input& input);
/// Reads one file into the assembler, and throws InputError.
using Reader = format::RunDigest(Input& input, Assembler& assembler);

// The table's rows declare their own functions.
#define IMPORTER(id, tool, files, recognises, read) \
    Recogniser recognises;                          \
    Reader read;
#include "core/io/import/importers.def"
#undef IMPORTER

struct Importer {
    std::string_view id;
    std::string_view tool;
    std::string_view files;
    Recogniser* recognises;
    Reader* read;
};

/// If there is none, throws an InputError that says what the file is instead.
const Importer& importer_for(Input& input);

}  // namespace pinscope::import
