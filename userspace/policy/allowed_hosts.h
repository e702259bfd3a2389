/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* `allow-host`: a generation holds the addresses of each name as one list of its allowlist. */
#pragma once

#include "base/error.h"
#include "policy/change.h"

/* Those lists are named so, followed by a slash and the host's name. */
#define ALLOW_HOSTS "(allow-host)"

/* It says why the last lookup failed. */
#define MARK_LOOKUP "lookup_failure"

/* All zero is empty. */
struct allowed_hosts {
	struct vec lookups;   /* struct host_lookup: kept for a plan that runs again */
	char *failure;	      /* of the last name that failed, or NULL */
	bool lacks_addresses; /* a name that failed has no earlier ones */
};

/*
 * For a plan. Gives @change->next the addresses of the names in its configuration. A name whose
 * lookup fails keeps its last addresses. Without @looks_up, all names do.
 */
void allowed_hosts_refresh(struct allowed_hosts *hosts, struct change *change, bool looks_up,
			   struct error *error);

/* Gives each name of @next the addresses that it has in @newer, if any. */
void allowed_hosts_take_newer(struct generation *next, const struct generation *newer);

/* The list of the host @name, or NULL. */
const struct held_list *allowed_host_find(const struct vec *lists, const char *name);

void allowed_hosts_free(struct allowed_hosts *hosts);
