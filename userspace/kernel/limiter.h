/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The map of the limiter. It has no pin: the programs in force hold it, as they do the slots. */
#pragma once

#include "base/error.h"
#include "kernel/slot.h"
#include "limits/limiter.h"

static inline struct limiter *slots_limiter(const struct slots *slots)
{
	return (struct limiter *)slots->limiter.base;
}

/* The one in force. @map stays empty if there are no limits. */
int limiter_open(const struct instance *instance, struct mapped *map, struct error *error);

/* One for the limits of @image: that in force if they are its own, and else a successor to it. */
int limiter_open_for(const struct instance *instance, const struct bw_view *image,
		     struct mapped *map, struct error *error);
