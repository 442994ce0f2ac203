// One card, whose totals of bytes on the link have 32 bits and grow by 3 GiB and 1 MiB with each query.
#include <cstdint>
#include <cstring>
#include <span>

namespace {

struct FieldValue {
    unsigned id, scope;
    std::int64_t timestamp, latency;
    unsigned type;
    int status;
    std::uint64_t value;
};

int card = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlDeviceGetCount_v2(unsigned* count) {
    *count = 1;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** device) {
    *device = &card;
    return 0;
}

int nvmlDeviceGetPciInfo_v3(void* /*device*/, char* info) {
    std::strncpy(info, "FFFF:FF:1F.7", 16);
    return 0;
}

int nvmlDeviceGetName(void* /*device*/, char* name, unsigned size) {
    std::strncpy(name, "Fake GPU", size);
    return 0;
}

int nvmlDeviceGetFieldValues(void* /*device*/, int count, void* fields) {
    static std::uint32_t queries = 0;
    ++queries;
    constexpr unsigned received = 198;
    for (FieldValue& field : std::span(static_cast<FieldValue*>(fields), static_cast<std::size_t>(count)))
        field.value = field.id == received ? queries * (3U << 30U) : queries << 20U;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming)
