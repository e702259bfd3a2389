// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#define BW_SHAPE BW_SHAPE_xdp_general
#define SHAPE_NAME bw_shape_general
#define SHAPE_TARGET
#include "client/shaped.h"
