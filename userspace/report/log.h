/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* `log`: the generations and the bans as one sequence of events, newest first. */
#pragma once

#include <time.h>

#include "lists/entry.h"

struct log_request {
	const struct entry *subject; /* only what is about these addresses; or NULL */
	time_t since;
	bool json;
};

int log_show(const struct log_request *request);
