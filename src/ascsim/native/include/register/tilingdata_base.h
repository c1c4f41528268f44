// Tiling structs as the host defines them.
#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "ascsim/core/tiling_data.h"
