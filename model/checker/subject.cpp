#include "subject.h"

#include "report.h"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <link.h>
#include <string_view>

namespace subject
{
namespace
{

constexpr std::string_view scenario_prefix = "model_scenario_";
constexpr size_t function_alignment = 16; // The module is built so.

void *handle;
Dwfl_Module *module;
uintptr_t base;
std::span<char> statics;
void (*finisher)();

// Fixed sizes: Relacy takes over `new` while it runs.
unsigned char called[1 << 16];
size_t called_end;

struct Function {
    const char *name;
    size_t count;
    size_t places[64]; // Each file has its own copy of a static inline function.
};
Function looked_up[64];
size_t looked_up_count;

Dwfl_Module *read_symbols(const std::string &path, uintptr_t address)
{
    static const Dwfl_Callbacks callbacks = {nullptr, dwfl_standard_find_debuginfo, nullptr,
                                             nullptr};
    Dwfl *dwfl = dwfl_begin(&callbacks);
    Dwfl_Module *read = dwfl_report_elf(dwfl, "subject", path.c_str(), -1, address, true);
    if (!read)
        report::broken(path.c_str(), dwfl_errmsg(-1));
    dwfl_report_end(dwfl, nullptr, nullptr);
    return read;
}

template <typename Visit> void each_symbol(Dwfl_Module *symbols, Visit visit)
{
    for (int i = 1, count = dwfl_module_getsymtab(symbols); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        if (const char *name =
                dwfl_module_getsym_info(symbols, i, &symbol, &address, nullptr, nullptr, nullptr))
            visit(std::string_view(name), address);
    }
}

void *symbol(const std::string &name)
{
    void *address = dlsym(handle, name.c_str());
    if (!address)
        report::broken("no such symbol", name.c_str());
    return address;
}

size_t place_of(uintptr_t function)
{
    size_t place = (function - base) / function_alignment;
    if (place >= sizeof called)
        report::broken("the module is too large", "for the table of calls");
    return place;
}

const Function &look_up(const char *name)
{
    for (const Function &function : std::span(looked_up, looked_up_count))
        if (function.name == name)
            return function;
    if (looked_up_count == std::size(looked_up))
        report::broken("too many functions are asked about", name);
    Function &function = looked_up[looked_up_count++];
    function.name = name;
    each_symbol(module, [&](std::string_view found, uintptr_t address) {
        if (found == name && function.count < std::size(function.places))
            function.places[function.count++] = place_of(address);
    });
    if (!function.count)
        report::broken("no such function", name);
    return function;
}

} // namespace

void load(const std::string &path)
{
    handle = dlopen(path.c_str(), RTLD_LAZY);
    link_map *map = nullptr;
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map))
        report::broken("cannot load the library", dlerror());
    base = map->l_addr;
    module = read_symbols(path, base);
    statics = {static_cast<char *>(symbol("model_statics")),
               static_cast<char *>(symbol("model_statics_end"))};
    finisher = reinterpret_cast<void (*)()>(symbol("model_finish"));
}

std::span<char> data()
{
    return statics;
}

std::vector<std::string> scenarios(const std::string &path)
{
    std::vector<std::string> names;
    each_symbol(read_symbols(path, 0), [&](std::string_view name, uintptr_t) {
        if (name.starts_with(scenario_prefix))
            names.emplace_back(name.substr(scenario_prefix.size()));
    });
    std::sort(names.begin(), names.end());
    return names;
}

const model_scenario &scenario(const std::string &name)
{
    return *static_cast<model_scenario *>(symbol(std::string(scenario_prefix) + name));
}

void finish()
{
    finisher();
}

void note_call(const void *function, unsigned thread)
{
    size_t place = place_of(reinterpret_cast<uintptr_t>(function));
    called[place] |= static_cast<unsigned char>(1U << thread);
    called_end = std::max(called_end, place + 1);
}

unsigned callers(const char *function)
{
    const Function &found = look_up(function);
    unsigned threads = 0;
    for (size_t place : std::span(found.places, found.count))
        threads |= called[place];
    return threads;
}

void forget_calls()
{
    std::memset(called, 0, called_end);
}

void print_place(const void *pc)
{
    Dwarf_Addr address = reinterpret_cast<uintptr_t>(pc) - 1;
    const char *function = dwfl_module_addrname(module, address);
    Dwfl_Line *place = dwfl_module_getsrc(module, address);
    int line = 0;
    const char *file = dwfl_lineinfo(place, nullptr, &line, nullptr, nullptr, nullptr);
    if (function && file)
        std::printf("%s:%d, in %s", basename(file), line, function);
}

} // namespace subject
