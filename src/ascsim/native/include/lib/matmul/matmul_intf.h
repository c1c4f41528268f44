#pragma once

#include "ascsim/matmul/matmul.h"
