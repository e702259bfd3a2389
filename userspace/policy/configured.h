/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The plan that takes the configuration file into the next generation, and refreshes its lists. */
#pragma once

#include "base/error.h"
#include "policy/allowed_hosts.h"
#include "policy/refresh.h"

/* Set @config, @read_under and the inputs of @refresh, and the rest to zero. */
struct configured {
	const struct config *config; /* as read from the file, or NULL to keep the generation's */
	struct refresh refresh;
	uint64_t read_under; /* for `update`: the generation in force when @config was read */
	struct allowed_hosts hosts;
	bool is_adopted; /* @config has gone into the generation */
};

/* Returns -1 if @change failed as a whole. */
int configured_change(struct configured *configured, struct change *change, struct error *error);

void configured_free(struct configured *configured);
#define AUTO_CONFIGURED __attribute__((cleanup(configured_free)))
