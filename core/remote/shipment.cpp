#include "core/remote/shipment.hpp"

#include <fmt/format.h>
#include <gelf.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstring>
#include <regex>

#include "core/base/child_process.hpp"
#include "core/base/install_paths.hpp"
#include "core/base/temporary_folder.hpp"
#include "core/base/text.hpp"

namespace pinscope::remote {
namespace {

namespace fs = std::filesystem;

/// The versions of libraries' symbols that it asks the loader for, such as "GLIBC_2.28".
std::vector<std::string> versions_needed(Elf* elf) {
    std::vector<std::string> versions;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
        GElf_Shdr header{};
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_GNU_verneed) continue;
        Elf_Data* data = elf_getdata(section, nullptr);
        GElf_Verneed library{.vn_next = 1};
        for (GElf_Word at = 0;
             library.vn_next != 0 && gelf_getverneed(data, static_cast<int>(at), &library) != nullptr;
             at += library.vn_next) {
            GElf_Vernaux version{.vna_next = 1};
            for (GElf_Word entry = at + library.vn_aux;
                 version.vna_next != 0 && gelf_getvernaux(data, static_cast<int>(entry), &version) != nullptr;
                 entry += version.vna_next) {
                if (const char* name = elf_strptr(elf, header.sh_link, version.vna_name))
                    versions.emplace_back(name);
            }
        }
    }
    return versions;
}

}  // namespace

Shipment::Shipment() {
    const char* chosen = std::getenv("PINSCOPE_REMOTE_PREFIX");
    const bool is_own = chosen == nullptr || *chosen == '\0';
    const fs::path prefix = is_own ? install_prefix() : fs::absolute(chosen);
    if (std::error_code problem; !fs::exists(prefix / "libexec/pinscope/libpinscope-inject.so", problem)) {
        throw GpuError(
            fmt::format("{}, so there is no tracer to send. Install pinscope's wheel in a virtual "
                        "environment, and name that folder in PINSCOPE_REMOTE_PREFIX",
                        is_own ? "this pinscope was built without a CUDA toolkit"
                               : prefix.string() + " holds no pinscope that can measure"));
    }
    files_["bin/pinscope"] = prefix / "bin/pinscope";
    for (const char* folder : {"libexec/pinscope", "share/pinscope/lessons", "share/pinscope/kernels"}) {
        for (const auto& entry : fs::recursive_directory_iterator(prefix / folder)) {
            if (entry.is_regular_file() && entry.path().filename() != "pinscope-pdf" &&
                entry.path().parent_path().filename() != "recorded")
                files_[entry.path().lexically_relative(prefix)] = entry;
        }
    }
    // The others were bundled as they were installed.
    if (!fs::exists(prefix / "libexec/pinscope/lib")) {
        for (const char* program : {"bin/pinscope", "libexec/pinscope/pinscope-measure"})
            add_libraries(prefix / program);
    }

    XXH64_hash_t hash = 0;
    for (const auto& [place, source] : files_) {
        std::string content = read_file(source);
        hash = XXH3_64bits_withSeed(content.data(), content.size(),
                                    XXH3_64bits_withSeed(place.c_str(), place.native().size(), hash));
        note_needs(content);
    }
    name_ = fmt::format(PINSCOPE_VERSION "-{:016x}", hash);
}

// Each program looks in libexec/pinscope/lib first. The loader lists them, and runs nothing.
void Shipment::add_libraries(const fs::path& program) {
    static const std::regex found(R"(\s*(\S+) => (/.*) \(0x.*)");
    static const std::regex of_glibc(R"((lib(c|m|dl|rt|pthread)\.so|ld-linux).*)");
    const std::string listed = output_of(
        {.arguments = {program}, .environment = {{"LD_TRACE_LOADED_OBJECTS", "1"}}, .unset = {"LD_PRELOAD"}});
    for (const auto line : split(listed, '\n')) {
        if (std::cmatch parts; std::regex_match(line.begin(), line.end(), parts, found) &&
                               !std::regex_match(parts.str(1), of_glibc))
            files_[fs::path("libexec/pinscope/lib") / parts.str(1)] = parts.str(2);
    }
}

void Shipment::note_needs(std::string& content) {
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(content.data(), content.size()), elf_end);
    GElf_Ehdr header{};
    if (!elf || gelf_getehdr(elf.get(), &header) == nullptr) return;
    // CUDA 12.5 and later run on no others.
    processor_ = header.e_machine == EM_AARCH64 ? "aarch64" : "x86_64";
    constexpr std::string_view glibcs = "GLIBC_";
    for (const std::string& version : versions_needed(elf.get())) {
        if (version.starts_with("GLIBC_2") && strverscmp(&version[glibcs.size()], glibc_.c_str()) > 0)
            glibc_ = version.substr(glibcs.size());
    }
}

std::string Shipment::packed() const {
    const TemporaryFolder stage;
    for (const auto& [place, source] : files_) {
        fs::create_directories(stage.path() / place.parent_path());
        fs::create_symlink(source, stage.path() / place);
    }
    return output_of({.arguments = {"tar", "--create", "--dereference", "--hard-dereference",
                                    "--use-compress-program=gzip -1", "--file=-", "bin", "libexec", "share"},
                      .folder = stage.path(),
                      .unset = {"TAR_OPTIONS"}});
}

}  // namespace pinscope::remote
