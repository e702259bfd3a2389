/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Looking up the names of `allow-host`. A worker with no privilege reads the servers' answers. */
#pragma once

#include "config/config.h"

#define RESOLVED_MAX 64

/* What a name has in one family. */
struct resolved {
	const char *problem; /* static, or NULL if the answer is known, even if it is none */
	uint32_t count;
	struct bw_addr addresses[RESOLVED_MAX]; /* in order, each once */
};

struct host_lookup {
	char name[CONFIG_HOST_NAME_MAX + 1];
	struct resolved of[BW_FAMILIES];
};

/* Looks up all at once, and waits at most half a minute. It prints nothing. */
void resolve_hosts(struct host_lookup *lookups, size_t count);
