#include "ascsim/core/chip.h"

#include <cstdlib>
#include <cstring>

#include "ascsim/core/call.h"
#include "ascsim/core/projects.h"
#include "ascsim/generated/chips.h"
#include "core/cores.h"

namespace ascsim {
namespace {

int compiledFor = 0;
const Chip* chosen = nullptr;

}  // namespace

bool DeclareArchitecture(int arch) {
    compiledFor = arch;
    return true;
}

void UseChip(const char* name) {
    for (const Chip& chip : kChips) {
        if (std::strcmp(chip.name, name) == 0) chosen = &chip;
    }
}

void LimitCores(int cores) {
    static Chip limited = ThisChip();
    limited.cubeCores = limited.vectorCores = cores;
    chosen = &limited;
}

const Chip& ThisChip() {
    if (chosen) return *chosen;
    if (const char* name = std::getenv("ASCSIM_SOC")) UseChip(name);
    if (chosen && compiledFor && chosen->arch != compiledFor) {
        Stop("unsupported/chip", {{"soc", chosen->name}, {"arch", compiledFor}});
    }
    for (const Chip& chip : kChips) {
        if (!chosen && chip.isDefault && (!compiledFor || chip.arch == compiledFor)) chosen = &chip;
    }
    return *chosen;
}

}  // namespace ascsim
