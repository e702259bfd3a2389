/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Sharing an interface through libxdp's dispatcher. Newer kernels let no program that makes a tail
 * call into Debian's, so a program without its jump joins it, anew at each publish.
 */
#pragma once

#include "base/error.h"
#include "kernel/slot.h"

#define DISPATCHER_NAME "xdp_dispatcher"
#define DISPATCHER_PROGRAMS_MAX 10

struct dispatched {
	uint32_t id;
	bool hands_on; /* what it passes goes on to the next program */
};

/* Returns how many programs the interface's dispatcher has, or -1 if its pins cannot be read. */
int dispatcher_programs(uint32_t interface, struct dispatched programs[DISPATCHER_PROGRAMS_MAX]);

/*
 * Starts a dispatcher if the interface has none. The new program goes in before an earlier one of
 * ours, or an orphaned one, comes out.
 */
int dispatcher_join(const struct instance *instance, uint32_t interface, bool native,
		    struct error *error);
int dispatcher_leave(const struct instance *instance, uint32_t interface, struct error *error);

/* Fails if a dispatcher that would have to follow a publish is in another network namespace. */
int dispatchers_check(const struct instance *instance, struct error *error);

/* Gives each dispatcher that has a program of our policy the one of @slots instead. */
int dispatchers_follow(const struct instance *instance, const struct slots *slots,
		       struct error *error);
