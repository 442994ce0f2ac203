// Stands between a program and the driver's flat copies. A program finds those in three ways: by linking, by
// dlsym, and by cuGetProcAddress, which is how the runtime does. Large copies are offered to the engine,
// which is loaded at the first.
#include <dlfcn.h>
#include <pthread.h>

#include <bit>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "core/boost/interface.hpp"
#include "core/boost/tally.hpp"

#define EXPORTED extern "C" [[gnu::visibility("default")]]

// Each with its way, and whether its null stream is the thread's own.
#define BLOCKING_COPIES(X)                  \
    X(cuMemcpyHtoD_v2, upload, false)       \
    X(cuMemcpyHtoD_v2_ptds, upload, true)   \
    X(cuMemcpyDtoH_v2, download, false)     \
    X(cuMemcpyDtoH_v2_ptds, download, true) \
    X(cuMemcpy, by_address, false)          \
    X(cuMemcpy_ptds, by_address, true)
#define ASYNC_COPIES(X)                          \
    X(cuMemcpyHtoDAsync_v2, upload, false)       \
    X(cuMemcpyHtoDAsync_v2_ptsz, upload, true)   \
    X(cuMemcpyDtoHAsync_v2, download, false)     \
    X(cuMemcpyDtoHAsync_v2_ptsz, download, true) \
    X(cuMemcpyAsync, by_address, false)          \
    X(cuMemcpyAsync_ptsz, by_address, true)
#define ENTRIES(X)              \
    BLOCKING_COPIES(X)          \
    ASYNC_COPIES(X)             \
    X(cuMemHostRegister_v2, , ) \
    X(cuMemHostUnregister, , )  \
    X(cuGetProcAddress, , )     \
    X(cuGetProcAddress_v2, , )

extern "C" {
[[gnu::visibility("default")]] std::atomic<const pinscope::boost::Hooks*> pinscope_boost_hooks = nullptr;
}

namespace pinscope::boost {
namespace {

using Dlsym = void*(void*, const char*);
using Address = std::uint64_t;

constexpr int success = 0;
constexpr int not_initialized = 3;

#define AS_NUMBER(name, way, is_per_thread) name##_entry,
enum Entry : std::uint8_t { ENTRIES(AS_NUMBER) entry_count };
#define AS_NAME(name, way, is_per_thread) #name,
constexpr std::array<const char*, entry_count> names{ENTRIES(AS_NAME)};

constinit Settings settings;
constinit RegisteredStarts registered;
/// What a call would have reached without us, and whether that is the driver's own function.
constinit std::array<std::atomic<void*>, entry_count> targets{};
constinit std::array<std::atomic<bool>, entry_count> is_drivers{};
constinit std::atomic<bool> has_driver = false;
/// The engine's own calls come here too.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_in_engine = false;

void* wrapper_of(std::size_t entry);

// Early, since a program may overwrite its environment.
[[gnu::constructor]] void read_settings() {
    if (const char* text = std::getenv(Settings::variable)) settings.read(text);
}

Dlsym* next_dlsym() {
    static constinit std::atomic<Dlsym*> next = nullptr;
    // It moved to libc in glibc 2.34, and before that has the first version of x86-64 or of AArch64.
    for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
        if (next == nullptr) next = std::bit_cast<Dlsym*>(dlvsym(RTLD_NEXT, "dlsym", version));
    }
    return next;
}

void find_targets() {
    if (has_driver) return;
    // Never closed, so that its functions stay where they are.
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    for (std::size_t entry = 0; entry < entry_count; ++entry) {
        void* drivers = driver != nullptr ? next_dlsym()(driver, names[entry]) : nullptr;
        void* next = next_dlsym()(RTLD_NEXT, names[entry]);
        targets[entry] = next != nullptr ? next : drivers;
        is_drivers[entry] = drivers != nullptr && targets[entry] == drivers;
    }
    dlerror();
    if (driver == nullptr || has_driver.exchange(true)) return;
    if (const auto tally = Tally::map(settings.tally_path.data())) tally->has_met_driver = true;
}

/// By its address, so that a version which we do not know is never taken for one that we do.
void* wrapped(void* function) {
    for (std::size_t entry = 0; entry < entry_count; ++entry) {
        if (is_drivers[entry] && targets[entry] == function) return wrapper_of(entry);
    }
    return function;
}

template <class... Parameters>
int pass_on(Entry entry, Parameters... arguments) {
    find_targets();
    auto* target = std::bit_cast<int (*)(Parameters...)>(targets[entry].load());
    return target != nullptr ? target(arguments...) : not_initialized;
}

// With no lock of our own, which could cross with the loader's.
TakeOver* engine() {
    static constinit std::atomic<TakeOver*> loaded = nullptr;
    static constinit std::atomic<bool> has_failed = false;
    if (loaded != nullptr || has_failed) return loaded;
    // Not $ORIGIN: where a sanitizer wraps dlopen, that is the sanitizer's folder.
    Dl_info own{};
    dladdr(&settings, &own);
    const char* slash = std::strrchr(own.dli_fname, '/');
    const int folder = slash != nullptr ? static_cast<int>(slash + 1 - own.dli_fname) : 0;
    std::array<char, PATH_MAX> path{};
    std::snprintf(path.data(), path.size(), "%.*s%s", folder, own.dli_fname, engine_library);
    if (void* library = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL)) {
        loaded = std::bit_cast<TakeOver*>(next_dlsym()(library, take_over_name));
    } else if (!has_failed.exchange(true)) {
        std::fprintf(stderr, "pinscope: boost leaves this process's copies to the driver: %s\n", dlerror());
    }
    return loaded;
}

bool is_large(std::size_t bytes) {
    const Thresholds& from = settings.from;
    return bytes >= from.upload.count || bytes >= from.download.count ||
           (bytes >= Thresholds::lowest.count && from != Thresholds());
}

[[gnu::noinline]] bool take_over(Entry entry, const CopyCall& call) {
    find_targets();
    if (is_in_engine || !is_drivers[entry]) return false;
    const int programs_errno = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    is_in_engine = true;
    Outcome outcome = Outcome::left;
    if (TakeOver* take = engine()) {
        const Hooks* hooks = pinscope_boost_hooks;
        if (hooks != nullptr) hooks->enter(call);
        outcome = take(call, settings, registered);
        if (hooks != nullptr) hooks->leave(outcome);
    }
    is_in_engine = false;
    pthread_setcancelstate(cancel_state, nullptr);
    errno = programs_errno;
    return outcome != Outcome::left;
}

int copy(Entry entry, Way way, bool is_per_thread, Address to, Address from, std::size_t bytes,
         auto... stream) {
    const bool is_async = sizeof...(stream) > 0;
    if (is_large(bytes) &&
        take_over(entry, {names[entry], way, is_async, is_per_thread, {to, from, bytes, stream...}}))
        return success;
    return pass_on(entry, to, from, bytes, stream...);
}

int get_address(Entry entry, const char* name, void** function, auto... rest) {
    const int result = pass_on(entry, name, function, rest...);
    if (result == success && function != nullptr) *function = wrapped(*function);
    return result;
}

bool is_entry(const char* name) {
    if (std::strncmp(name, "cu", 2) != 0) return false;
    for (const char* known : names) {  // NOLINT(readability-use-anyofallof)
        if (std::strcmp(name, known) == 0) return true;
    }
    return false;
}

[[gnu::noinline]] void* find_entry(void* library, const char* name) {
    find_targets();
    void* found = next_dlsym()(library, name);
    // A program that looks for a driver must not find one in us.
    for (std::size_t entry = 0; entry < entry_count; ++entry) {
        if (found == wrapper_of(entry) && targets[entry] == nullptr) found = next_dlsym()(RTLD_NEXT, name);
    }
    return wrapped(found);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#define BLOCKING_WRAPPER(name, way, is_per_thread)                           \
    EXPORTED int name(Address to, Address from, std::size_t bytes) {         \
        return copy(name##_entry, Way::way, is_per_thread, to, from, bytes); \
    }
#define ASYNC_WRAPPER(name, way, is_per_thread)                                      \
    EXPORTED int name(Address to, Address from, std::size_t bytes, void* stream) {   \
        return copy(name##_entry, Way::way, is_per_thread, to, from, bytes, stream); \
    }
BLOCKING_COPIES(BLOCKING_WRAPPER)
ASYNC_COPIES(ASYNC_WRAPPER)

EXPORTED int cuMemHostRegister_v2(Address start, std::size_t bytes, unsigned flags) {
    const int result = pass_on(cuMemHostRegister_v2_entry, start, bytes, flags);
    if (result == success && !is_in_engine) registered.add(start);
    return result;
}

EXPORTED int cuMemHostUnregister(Address start) {
    const int result = pass_on(cuMemHostUnregister_entry, start);
    if (result == success) registered.remove(start);
    return result;
}

EXPORTED int cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags) {
    return get_address(cuGetProcAddress_entry, name, function, version, flags);
}

EXPORTED int cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags,
                                 void* status) {
    return get_address(cuGetProcAddress_v2_entry, name, function, version, flags, status);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

namespace {

void* wrapper_of(std::size_t entry) {
#define AS_ADDRESS(name, way, is_per_thread) reinterpret_cast<void*>(&(name)),
    return std::array{ENTRIES(AS_ADDRESS)}[entry];
}

}  // namespace
}  // namespace pinscope::boost

// The loader goes by the return address to tell where RTLD_NEXT and RTLD_DEFAULT search: hence the tail call.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED void* dlsym(void* library, const char* name) noexcept {
    using namespace pinscope::boost;
    if (library != RTLD_NEXT && is_entry(name)) return find_entry(library, name);
    return next_dlsym()(library, name);
}
