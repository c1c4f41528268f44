// Comes before every file in op_host. Projects count on the vendor's headers for standard ones.
#pragma once

#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "ascsim/operators/definition.h"
#include "register/tilingdata_base.h"
#include "securec.h"
