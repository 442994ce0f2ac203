#include "core/recorder/symbols/module_symbols.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "core/base/text.hpp"

namespace pinscope::symbols {
namespace {

/// The standard search would also ask a debuginfod server, which a recording must not wait for.
constexpr Dwfl_Callbacks local_files_only{.find_elf = dwfl_build_id_find_elf,
                                          .find_debuginfo = dwfl_build_id_find_debuginfo,
                                          .section_address = dwfl_offline_section_address};

template <class Value>
struct Stretch {
    Dwarf_Addr start;
    Dwarf_Addr end;
    Value value;
};

template <class Value>
const Value* covering(const std::vector<Stretch<Value>>& sorted, Dwarf_Addr address) {
    const auto after = std::ranges::upper_bound(sorted, address, {}, &Stretch<Value>::start);
    return after != sorted.begin() && address < (after - 1)->end ? &(after - 1)->value : nullptr;
}

Dwarf_Word number_of(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
    return value;
}

std::string source_path(Dwarf_Die& unit, const char* file) {
    if (file == nullptr) return {};
    Dwarf_Attribute attribute;
    const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    return (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
}

/// The inlined calls that hold the address, outermost first.
void find_inlined(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& found, int depth = 0) {
    Dwarf_Die child;
    if (depth > 256 || dwarf_child(&parent, &child) != 0) return;
    do {
        const int tag = dwarf_tag(&child);
        const bool holds_it = dwarf_haspc(&child, address) == 1;
        if (holds_it && tag == DW_TAG_inlined_subroutine) found.push_back(child);
        if (holds_it || tag == DW_TAG_namespace) find_inlined(child, address, found, depth + 1);
        if (holds_it) return;
    } while (dwarf_siblingof(&child, &child) == 0);
}

/// DWARF's numbers for the registers of x86-64.
constexpr int frame_pointer_register = 6;
constexpr int stack_pointer_register = 7;

/// Where a register was saved, from the caller's stack pointer.
std::optional<std::int64_t> saved_at(Dwarf_Frame* frame, int number) {
    std::array<Dwarf_Op, 3> room{};
    Dwarf_Op* steps = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_register(frame, number, room.data(), &steps, &count) != 0 || count != 2 ||
        steps[0].atom != DW_OP_call_frame_cfa || steps[1].atom != DW_OP_plus_uconst)
        return std::nullopt;
    return static_cast<std::int64_t>(steps[1].number);
}

}  // namespace

// libdw looks symbols up one by one, and finds no unit without .debug_aranges, which clang leaves out.
struct ModuleSymbols::Index {
    std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{dwfl_begin(&local_files_only), dwfl_end};
    std::vector<Stretch<const char*>> functions;
    std::vector<Stretch<Dwarf_Die>> units;
    Dwarf_Addr bias = 0;
    Dwarf_CFI* unwinding = nullptr;
    Dwarf_Addr unwinding_bias = 0;

    void add_functions(Dwfl_Module* module) {
        for (int at = 0, count = dwfl_module_getsymtab(module); at < count; ++at) {
            GElf_Sym symbol;
            GElf_Addr address = 0;
            const char* name =
                dwfl_module_getsym_info(module, at, &symbol, &address, nullptr, nullptr, nullptr);
            if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
                functions.push_back({address, address + symbol.st_size, name});
            }
        }
        std::ranges::sort(functions, {}, &Stretch<const char*>::start);
    }

    void add_units(Dwfl_Module* module) {
        for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
            Dwarf_Addr base = 0;
            Dwarf_Addr start = 0;
            Dwarf_Addr end = 0;
            for (std::ptrdiff_t next = 0; (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;) {
                if (start != 0) units.push_back({start, end, *unit});
            }
        }
        std::ranges::sort(units, {}, &Stretch<Dwarf_Die>::start);
    }
};

ModuleSymbols::ModuleSymbols(const std::string& path) : index_(std::make_unique<Index>()) {
    std::error_code problem;
    if (!std::filesystem::is_regular_file(path, problem)) return;
    Dwfl_Module* module = dwfl_report_elf(index_->session.get(), "", path.c_str(), -1, 0, true);
    dwfl_report_end(index_->session.get(), nullptr, nullptr);
    if (module == nullptr) return;
    index_->add_functions(module);
    index_->add_units(module);
    index_->unwinding = dwfl_module_eh_cfi(module, &index_->unwinding_bias);
}

ModuleSymbols::~ModuleSymbols() = default;

std::optional<UnwindRule> ModuleSymbols::unwind_rule(std::uint64_t offset) const {
    Dwarf_Frame* found = nullptr;
    if (dwarf_cfi_addrframe(index_->unwinding, offset - index_->unwinding_bias, &found) != 0)
        return std::nullopt;
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);
    Dwarf_Op* base = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_cfa(found, &base, &count) != 0 || count != 1 || base->atom != DW_OP_bregx ||
        (base->number != frame_pointer_register && base->number != stack_pointer_register))
        return std::nullopt;
    return UnwindRule{.counts_from_frame_pointer = base->number == frame_pointer_register,
                      .callers_stack = static_cast<std::int64_t>(base->number2),
                      .return_address = saved_at(found, dwarf_frame_info(found, nullptr, nullptr, nullptr)),
                      .frame_pointer = saved_at(found, frame_pointer_register)};
}

std::string_view ModuleSymbols::function_at(std::uint64_t offset) const {
    const auto* name = covering(index_->functions, offset);
    return name != nullptr ? *name : "";
}

std::vector<trace::Frame> ModuleSymbols::resolve(const trace::Frame& raw) const {
    std::vector<trace::Frame> frames{raw};
    const Dwarf_Addr address = raw.offset - index_->bias;
    if (const Dwarf_Die* found = covering(index_->units, address)) {
        Dwarf_Die unit = *found;
        Dwarf_Line* line = dwarf_getsrc_die(&unit, address);
        if (int number = 0; line != nullptr && dwarf_lineno(line, &number) == 0) {
            frames.back().file = source_path(unit, dwarf_linesrc(line, nullptr, nullptr));
            frames.back().line = static_cast<std::uint32_t>(number);
        }
        Dwarf_Files* files = nullptr;
        dwarf_getsrcfiles(&unit, &files, nullptr);
        std::vector<Dwarf_Die> inlined;
        find_inlined(unit, address, inlined);
        std::ranges::reverse(inlined);
        for (Dwarf_Die& call : inlined) {
            if (const char* name = dwarf_diename(&call)) frames.back().function = name;
            trace::Frame& caller = frames.emplace_back(raw);
            caller.file =
                source_path(unit, dwarf_filesrc(files, number_of(call, DW_AT_call_file), nullptr, nullptr));
            caller.line = static_cast<std::uint32_t>(number_of(call, DW_AT_call_line));
        }
    }
    // Without a version, or the mark of a part that the compiler split off.
    if (const auto name = function_at(raw.offset); !name.empty())
        frames.back().function = short_function_name(std::string(name.substr(0, name.find_first_of("@."))));
    return frames;
}

}  // namespace pinscope::symbols
