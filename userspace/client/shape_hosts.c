// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#define BW_SHAPE BW_SHAPE_xdp_hosts
#define SHAPE_NAME bw_shape_hosts
#define SHAPE_TARGET BW_LEAN_TARGET
#define BW_DIRECT_BUCKETS (1U << 19) /* in each half: 8 MB in all */
#include "client/shaped.h"
