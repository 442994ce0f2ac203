#include "core/tracer/batch_parameters.hpp"

#include <span>

namespace pinscope::capture {

#if CUDA_VERSION >= 12080
namespace {

/// The first version of both batch calls has a pointer more, for the index of a failure.
struct NoField {};
template <int version>
using FailureIndex = std::conditional_t<version == 1, std::size_t*, NoField>;

template <int version>
struct LinearBatch {
    const CUdeviceptr* destinations;
    const CUdeviceptr* sources;
    const std::size_t* sizes;
    std::size_t count;
    const CUmemcpyAttributes* attributes;
    const std::size_t* first_copies;  ///< To which each of the attributes applies.
    std::size_t attribute_count;
    [[no_unique_address]] FailureIndex<version> failed;
    CUstream stream;
};

template <int version>
struct BoxBatch {
    std::size_t count;
    const CUDA_MEMCPY3D_BATCH_OP* boxes;
    [[no_unique_address]] FailureIndex<version> failed;
    std::uint64_t flags;
    CUstream stream;
};

struct LinearWithAttributes {
    CUdeviceptr destination;
    CUdeviceptr source;
    std::size_t size;
    const CUmemcpyAttributes* attributes;
    CUstream stream;
};

struct BoxWithAttributes {
    const CUDA_MEMCPY3D_BATCH_OP* box;
    std::uint64_t flags;
    CUstream stream;
};

AskedCopy linear_copy(const LinearWithAttributes& asked) {
    return {.source = asked.source,
            .destination = asked.destination,
            .bytes = {asked.size},
            .is_alone = false,
            .reads_in_call = asked.attributes != nullptr &&
                             asked.attributes->srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL,
            .stream = asked.stream};
}

// Beside an array the extent counts its elements, whose size is not given. The bytes are then a lower bound,
// and the host's end is said to reach as far as the largest elements would.
AskedCopy box_copy(const CUDA_MEMCPY3D_BATCH_OP& box, CUstream stream) {
    const CUextent3D& extent = box.extent;
    const auto is_pointer = [](const CUmemcpy3DOperand& end) {
        return end.type == CU_MEMCPY_OPERAND_TYPE_POINTER;
    };
    const std::size_t element = is_pointer(box.src) && is_pointer(box.dst) ? 1 : 16;
    const Bytes bytes{extent.width * extent.height * extent.depth};
    const auto reach = [&](const CUmemcpy3DOperand& end) {
        if (!is_pointer(end) || bytes == 0_B) return bytes;
        const std::size_t row = std::max(end.op.ptr.rowLength, extent.width);
        const std::size_t layer = std::max(end.op.ptr.layerHeight, extent.height);
        return Bytes{(((extent.depth - 1) * layer + extent.height - 1) * row + extent.width) * element};
    };
    const auto pitch = [&](const CUmemcpy3DOperand& end) {
        return Bytes{std::max(end.op.ptr.rowLength, extent.width)};
    };
    return {.source = is_pointer(box.src) ? box.src.op.ptr.ptr : 0,
            .destination = is_pointer(box.dst) ? box.dst.op.ptr.ptr : 0,
            .bytes = bytes,
            .source_reach = reach(box.src),
            .destination_reach = reach(box.dst),
            .is_alone = false,
            .reads_in_call = box.srcAccessOrder == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL,
            .stream = stream,
            .shape = element == 1
                         ? std::optional(trace::CopyShape{
                               {extent.width}, extent.height, extent.depth, pitch(box.src), pitch(box.dst)})
                         : std::nullopt};
}

template <int version>
void read_linear_batch(const void* parameters, std::vector<AskedCopy>& copies) {
    const auto& batch = as<LinearBatch<version>>(parameters);
    if (batch.destinations == nullptr || batch.sources == nullptr || batch.sizes == nullptr) return;
    const std::size_t attribute_count =
        batch.attributes != nullptr && batch.first_copies != nullptr ? batch.attribute_count : 0;
    std::size_t begun = 0;
    for (std::size_t at = 0; at < batch.count; ++at) {
        while (begun < attribute_count && batch.first_copies[begun] <= at) ++begun;
        copies.push_back(linear_copy({batch.destinations[at], batch.sources[at], batch.sizes[at],
                                      begun > 0 ? &batch.attributes[begun - 1] : nullptr, batch.stream}));
    }
}

template <int version>
void read_box_batch(const void* parameters, std::vector<AskedCopy>& copies) {
    const auto& batch = as<BoxBatch<version>>(parameters);
    if (batch.boxes == nullptr) return;
    for (const auto& box : std::span(batch.boxes, batch.count)) copies.push_back(box_copy(box, batch.stream));
}

void read_linear_with_attributes(const void* parameters, std::vector<AskedCopy>& copies) {
    copies.push_back(linear_copy(as<LinearWithAttributes>(parameters)));
}

void read_box_with_attributes(const void* parameters, std::vector<AskedCopy>& copies) {
    const auto& asked = as<BoxWithAttributes>(parameters);
    if (asked.box != nullptr) copies.push_back(box_copy(*asked.box, asked.stream));
}

}  // namespace
#endif

CopyReader batch_reader_for([[maybe_unused]] const ApiName& function) {
#if CUDA_VERSION >= 12080
    const bool is_first = function.version == 1;
    if (function.plain == "cuMemcpyBatchAsync") return is_first ? read_linear_batch<1> : read_linear_batch<2>;
    if (function.plain == "cuMemcpy3DBatchAsync") return is_first ? read_box_batch<1> : read_box_batch<2>;
    if (function.plain == "cuMemcpyWithAttributesAsync" && is_first) return read_linear_with_attributes;
    if (function.plain == "cuMemcpy3DWithAttributesAsync" && is_first) return read_box_with_attributes;
#endif
    return nullptr;
}

}  // namespace pinscope::capture
