/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Bonds, bridges and VLANs: where one interface lies on others, XDP sees only some packets. */
#pragma once

#include "base/error.h"
#include "links/link.h"

/* Says which packets a program on @link would miss, and where to attach for those. */
int stacking_explain(const struct vec *links, const struct link *link, enum link_mode mode,
		     struct error *error);

/* While @upper has an XDP program, the kernel refuses every change to that of @lower. */
bool stacking_lies_on(const struct link *upper, const struct link *lower);

/* Whether to use tc mode without trying native mode first. */
bool stacking_wants_tc(const struct link *link);
