/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The BPF objects that are built into the command. */
#pragma once

#include <stdint.h>

#include "filter/lookup.h"

struct object {
	const char *bytes;
	const char *end;
	enum bw_shape shape;
};

struct object object_of_stubs(void);

/* The leanest shape that has every feature that @filter uses, or that @features names. */
struct object object_for(const struct bw_filter *filter, uint32_t features, bool tc);
