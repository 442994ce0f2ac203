#include "core/lab/user_kernel/binaries.hpp"

#include <fmt/format.h>
#include <gelf.h>
#include <zstd.h>

#include <cstring>
#include <map>
#include <memory>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope::compile {
namespace {

template <class Number>
Number field(std::string_view data, std::size_t offset) {
    Number value{};
    if (offset > data.size() || data.size() - offset < sizeof value)
        throw InputError("the compiled code is cut off or damaged");
    std::memcpy(&value, &data[offset], sizeof value);
    return value;
}

/// Machine code runs on its own family, from its own version up.
bool runs_on(int built_for, int architecture) {
    return built_for / 10 == architecture / 10 && built_for <= architecture;
}

std::string unpacked_part(std::string_view header, std::string_view payload) {
    constexpr std::uint64_t any_packing = 0xF000;
    if ((field<std::uint64_t>(header, 40) & any_packing) == 0) return std::string(payload);
    std::string part(std::min(field<std::uint64_t>(header, 56), (256_MiB).count), '\0');
    const auto packed = payload.substr(0, field<std::uint32_t>(header, 16));
    return ZSTD_decompress(part.data(), part.size(), packed.data(), packed.size()) == part.size() ? part : "";
}

/// The values of one attribute in a .nv.info section. Format 4 has a length; the others are two bytes.
std::vector<std::string_view> attribute_values(std::string_view info, std::uint8_t attribute) {
    std::vector<std::string_view> values;
    while (info.size() >= 4) {
        const std::size_t length = info[0] == 4 ? field<std::uint16_t>(info, 2) : 0;
        if (field<std::uint8_t>(info, 1) == attribute) values.push_back(info.substr(4, length));
        info.remove_prefix(std::min(info.size(), 4 + length));
    }
    return values;
}

std::optional<std::vector<std::uint32_t>> parameter_sizes(std::string_view info) {
    constexpr std::uint8_t parameter = 0x17;
    constexpr std::uint8_t large_parameter = 0x45;
    if (!attribute_values(info, large_parameter).empty()) return std::nullopt;
    const auto entries = attribute_values(info, parameter);
    std::vector<std::uint32_t> sizes(entries.size());
    for (const auto entry : entries) {
        const std::size_t ordinal = field<std::uint16_t>(entry, 4);
        if (ordinal >= sizes.size()) return std::nullopt;
        sizes[ordinal] = field<std::uint32_t>(entry, 8) >> 18U;
    }
    return sizes;
}

/// From Volta on, each is 16 bytes. The section is padded with NOPs.
std::uint32_t instruction_count(std::string_view code) {
    constexpr std::uint16_t nop = 0x7918;
    std::size_t count = code.size() / 16;
    while (count > 0 && field<std::uint16_t>(code, 16 * (count - 1)) == nop) --count;
    return static_cast<std::uint32_t>(count);
}

}  // namespace

Forms unpack_fatbin(std::string_view fatbin, std::optional<int> architecture) {
    constexpr std::uint16_t ptx_kind = 1;
    const std::size_t start = field<std::uint16_t>(fatbin, 6);
    if (start > fatbin.size() || field<std::uint64_t>(fatbin, 8) > fatbin.size() - start)
        throw InputError("the fatbin is cut off");
    std::map<int, std::string> cubins;
    std::map<int, std::string> texts;
    std::set<std::string> offered;
    for (auto rest = fatbin.substr(start, field<std::uint64_t>(fatbin, 8)); !rest.empty();) {
        const auto header = rest.substr(0, field<std::uint32_t>(rest, 4));
        const auto payload = rest.substr(header.size(), field<std::uint64_t>(header, 8));
        const auto built_for = field<std::int32_t>(header, 28);
        const bool is_ptx = field<std::uint16_t>(header, 0) == ptx_kind;
        offered.insert(fmt::format("{}_{}", is_ptx ? "compute" : "sm", built_for));
        if (!architecture || (is_ptx ? built_for <= *architecture : runs_on(built_for, *architecture)))
            (is_ptx ? texts : cubins)[built_for] = unpacked_part(header, payload);
        rest.remove_prefix(header.size() + payload.size());
    }
    if (cubins.empty() && texts.empty()) {
        throw InputError(
            fmt::format("the fatbin holds code for {}, and none runs on this GPU: build it with -arch=sm_{}",
                        fmt::join(offered, ", "), architecture.value_or(0)));
    }
    const std::string ptx = texts.empty() ? "" : texts.rbegin()->second;
    return {.cubin = cubins.empty() ? "" : cubins.rbegin()->second, .ptx = ptx.substr(0, ptx.find('\0'))};
}

void require_runs_on(std::string_view cubin, std::optional<int> architecture) {
    const auto header = field<Elf64_Ehdr>(cubin, 0);
    if (header.e_machine != EM_CUDA)
        throw InputError(
            "this is a program or a library, not a cubin: make one with nvcc -cubin, or use `pinscope "
            "record`");
    // The driver is given no length, and would read past the end.
    const auto ends_within = [&](std::uint64_t offset, int length) {
        return offset <= cubin.size() && static_cast<std::size_t>(length) <= cubin.size() - offset;
    };
    if (!ends_within(header.e_shoff, header.e_shnum * header.e_shentsize) ||
        !ends_within(header.e_phoff, header.e_phnum * header.e_phentsize))
        throw InputError("the cubin is cut off");
    const auto built_for =
        static_cast<int>((header.e_flags >> (header.e_ident[EI_ABIVERSION] >= 8 ? 8U : 0U)) & 0xFFU);
    if (architecture && !runs_on(built_for, *architecture))
        throw InputError(
            fmt::format("the cubin is for sm_{0}, and this GPU is sm_{1}: build it with -arch=sm_{1}, or "
                        "give its source or PTX",
                        built_for, *architecture));
}

std::vector<lab::KernelFacts> kernels_in_cubin(std::string cubin) {
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(cubin.data(), cubin.size()), elf_end);
    std::size_t names = 0;
    if (!elf || elf_getshdrstrndx(elf.get(), &names) != 0)
        throw InputError(fmt::format("the cubin is damaged: {}", elf_errmsg(-1)));
    std::map<std::string, std::string_view> sections;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
        GElf_Shdr header{};
        const char* name = gelf_getshdr(section, &header) != nullptr
                               ? elf_strptr(elf.get(), names, header.sh_name)
                               : nullptr;
        const Elf_Data* data = elf_rawdata(section, nullptr);
        if (name != nullptr && data != nullptr && data->d_buf != nullptr)
            sections[name] = {static_cast<const char*>(data->d_buf), data->d_size};
    }
    constexpr std::uint8_t register_count = 0x2F;
    std::map<std::size_t, std::uint32_t> registers;
    for (const auto entry : attribute_values(sections[".nv.info"], register_count))
        registers[field<std::uint32_t>(entry, 0)] = field<std::uint32_t>(entry, 4);

    std::vector<lab::KernelFacts> kernels;
    const auto symbols = sections[".symtab"];
    const auto strings = sections[".strtab"];
    for (std::size_t index = 0; index < symbols.size() / sizeof(Elf64_Sym); ++index) {
        constexpr unsigned is_entry = 0x10;
        const auto symbol = field<Elf64_Sym>(symbols, index * sizeof(Elf64_Sym));
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || (symbol.st_other & is_entry) == 0 ||
            symbol.st_name >= strings.size())
            continue;
        const std::string name(
            strings.substr(symbol.st_name, strings.find('\0', symbol.st_name) - symbol.st_name));
        kernels.push_back(
            {.name = short_function_name(name),
             .symbol = name,
             .registers = registers.contains(index) ? std::optional(registers[index]) : std::nullopt,
             .instructions = instruction_count(sections[".text." + name]),
             .parameter_sizes = parameter_sizes(sections[".nv.info." + name])});
    }
    std::ranges::sort(kernels, {}, &lab::KernelFacts::name);
    return kernels;
}

}  // namespace pinscope::compile
