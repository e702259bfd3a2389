// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#define BW_SHAPE (BW_SOURCE_FEATURES & ~BW_FEATURE_MODES)
#define SHAPE_NAME bw_shape_addresses
#define SHAPE_TARGET BW_LEAN_TARGET
#include "client/shaped.h"
