#include "core/cuda/staging_ring.hpp"

#include <sys/mman.h>

#include <bit>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "core/cuda/copy_crew.hpp"
#include "core/cuda/driver.hpp"

namespace pinscope::cuda {
namespace {

constexpr Bytes huge_page = 2_MiB;
constexpr Bytes small_page = 4_KiB;

void touch(HostSpan pages) {
    for (std::size_t at = 0; at < pages.size(); at += small_page.count) pages[at] = {};
}

}  // namespace

void StagingRing::Unmap::operator()(std::byte* pages) const {
    munmap(pages, size);
}

StagingRing::~StagingRing() {
    if (is_lost()) return;
    for (std::byte* slot : slots_) driver().cuMemHostUnregister(slot);
    for (CUevent event : events_) {
        if (event != nullptr) driver().cuEventDestroy(event);
    }
}

bool StagingRing::is_lost() const {
    if (slots_.empty()) return true;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* answer = &type;
    driver().cuPointerGetAttributes(1, &attribute, &answer, std::bit_cast<CUdeviceptr>(slots_.front()));
    return type != CU_MEMORYTYPE_HOST;
}

void StagingRing::grow_to(std::size_t slots, const std::vector<int>& cores) {
    if (slots > slots_.size()) {
        const Bytes added = slot_size_ * (slots - slots_.size());
        const std::size_t mapped = (added + huge_page).count;
        void* pages = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED) throw Error("cannot allocate a staging ring of " + format_bytes(added));
        std::byte* first = pages_.emplace_back(static_cast<std::byte*>(pages), Unmap{mapped}).get() +
                           -std::bit_cast<std::uintptr_t>(pages) % huge_page.count;
        madvise(pages, mapped, MADV_HUGEPAGE);
        // A fork would have to copy locked pages at once, for a child that cannot use them.
        madvise(pages, mapped, MADV_DONTFORK);
        // A page lies near the core that first touches it.
        if (!cores.empty()) CopyCrew::start_thread(cores, [&] { touch({first, added.count}); }).join();
        slots_.reserve(slots);
        for (std::byte* slot = first; slots_.size() < slots; slot += slot_size_.count) {
            PINSCOPE_CALL(cuMemHostRegister, slot, slot_size_.count, 0);
            slots_.push_back(slot);
        }
    }
    for (CUevent& event : events_) {
        if (event == nullptr) PINSCOPE_CALL(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    }
}

}  // namespace pinscope::cuda
