#include <cstdint>

#include "tests/fuzz/read_anything.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    pinscope::fuzz::read_anything({reinterpret_cast<const char*>(data), size});
    return 0;
}
