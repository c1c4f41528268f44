// The view of an operand that is given as a bare pointer.
#pragma once

#include "ascsim/core/view.h"

namespace ascsim {

// As ViewOf, but in UB it is bounded by the array or tensor that holds the address.
ASCSIM_API View BoundedViewOf(const volatile void* pointer, Memory ifOffset);

}  // namespace ascsim
