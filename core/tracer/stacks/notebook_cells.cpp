#include "core/tracer/stacks/notebook_cells.hpp"

#include <dlfcn.h>

namespace pinscope::capture {
namespace {

constexpr std::size_t most_files = 10'000;
constexpr Bytes largest_cell = 256_KiB;

/// All of these are in CPython's stable ABI.
template <class Result = void*>
Result python(const char* function, auto... arguments) {
    return reinterpret_cast<Result (*)(decltype(arguments)...)>(dlsym(RTLD_DEFAULT, function))(arguments...);
}

/// An entry is a tuple of a size, a time, the lines and a name. Each step gives null for another type.
std::string cached_text(const std::string& name) {
    void* object = python("PyDict_GetItemString", python("PyImport_GetModuleDict"), "linecache");
    if (object != nullptr) object = python("PyModule_GetDict", object);
    if (object != nullptr) object = python("PyDict_GetItemString", object, "cache");
    if (object != nullptr) object = python("PyDict_GetItemString", object, name.c_str());
    if (object != nullptr) object = python("PyTuple_GetItem", object, ssize_t{2});
    std::string text;
    for (ssize_t at = 0; object != nullptr && text.size() < largest_cell.count; ++at) {
        void* line = python("PyList_GetItem", object, at);
        ssize_t size = 0;
        const char* letters =
            line != nullptr ? python<const char*>("PyUnicode_AsUTF8AndSize", line, &size) : nullptr;
        if (letters == nullptr) break;
        text.append(letters, static_cast<std::size_t>(size));
        if (size == 0 || !text.ends_with('\n')) text += '\n';
    }
    python<void>("PyErr_Clear");
    return text;
}

}  // namespace

NotebookCells::~NotebookCells() {
    const std::scoped_lock lock(shared_->mutex);
    shared_->log = nullptr;
}

void NotebookCells::want(const std::string& name, const std::string& path) {
    if (name.starts_with("<frozen")) return;
    const std::scoped_lock lock(shared_->mutex);
    if (seen_.size() == most_files) seen_.clear();
    if (!seen_.insert(name).second || access(path.c_str(), F_OK) == 0) return;
    if (shared_->wanted.size() < most_files) shared_->wanted.emplace_back(name, path);
    if (!shared_->while_asked && python<int>("Py_IsInitialized") != 0 &&
        python<int>("Py_AddPendingCall", &fetch, static_cast<void*>(shared_.get())) == 0)
        shared_->while_asked = shared_;
}

int NotebookCells::fetch(void* asked) {
    auto& shared = *static_cast<Shared*>(asked);
    // A child of fork() inherits the call, and perhaps the lock.
    if (getpid() != shared.process) return 0;
    try {
        std::shared_ptr<Shared> kept;
        std::unique_lock lock(shared.mutex);
        const auto wanted = std::exchange(shared.wanted, {});
        kept.swap(shared.while_asked);
        for (const auto& [name, path] : wanted) {
            lock.unlock();
            std::string text = cached_text(name);
            lock.lock();
            if (shared.log != nullptr && !text.empty())
                shared.log->add(events::CellText{.file = path, .text = std::move(text)});
        }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the lines then have no text.
    }
    return 0;
}

}  // namespace pinscope::capture
