#pragma once

#include "ascsim/tiling/matmul.h"
