/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Whether a ban would cut this host off. Unlike a list, a ban spares nobody. */
#pragma once

#include "base/error.h"
#include "image/allow.h"
#include "kernel/instance.h"

/* All zero is closed. */
struct lockout {
	struct allowances spared;
	/* These two are found when the first port rule needs them. */
	struct vec logins;     /* struct bw_flow */
	struct vec mosh_ports; /* uint16_t */
	bool knows_logins;
	/* Only while @spared lacks the next hops of a large routing table. */
	struct vec on_link; /* struct entry: where they can lie */
	uint64_t comparisons;
};

int lockout_open(struct lockout *lockout, const struct instance *instance, struct error *error);

/* Why @entry must not be banned, as a phrase that the caller frees; or NULL. */
char *lockout_objection(struct lockout *lockout, const struct entry *entry, struct error *error);

/* Whether @entry is a flow from `*`, which singles out no host, and so is judged by its ports. */
bool lockout_goes_by_ports(const struct entry *entry);

/* What else a ban on @entry may cost this host, as a phrase that follows the entry; or NULL. */
const char *lockout_caution(const struct entry *entry);

void lockout_close(struct lockout *lockout);
#define AUTO_LOCKOUT __attribute__((cleanup(lockout_close)))
