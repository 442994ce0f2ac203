#pragma once

#include "core/io/native/chunks.hpp"
#include "core/model/lab/diagnosis.hpp"
#include "core/model/lab/results.hpp"

// A lab run as chunks: in a file, and on the pipe from the measuring process. Decoding throws InputError.
namespace pinscope::format {

Chunk to_chunk(const lab::Message& message);
/// Compiled code, which is only ever on the pipe.
inline constexpr const char* image_tag = "CODE";

/// None if the chunk is of another kind.
std::optional<lab::Message> to_lab_message(const Chunk& chunk);

/// A line of JSON, and then the code of the user's kernel.
std::string encode_plan(const lab::Plan& plan);
lab::Plan decode_plan(std::string_view text);

std::string encode_diagnosis(const lab::Diagnosis& diagnosis);
lab::Diagnosis decode_diagnosis(std::string_view text);

}  // namespace pinscope::format
