/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What a command can see of the host. In a container it sees other processes, other files or
 * another network, so that an address which it does not find may still be needed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum sight {
	SIGHT_NETWORK,	 /* addresses and routes */
	SIGHT_PROCESSES, /* with their sockets */
	SIGHT_FILES,	 /* those of the resolvers, and utmp */
	SIGHT_ALL,
	SIGHTS,
};

/* The digest of what is only remembered from an earlier boot. Every command covers it. */
#define VANTAGE_NONE 0

/* Two commands have the same digest for a sight if they see the same there. */
struct vantage {
	uint32_t digest[SIGHTS];
	bool is_host; /* it sees all that the machine's first process does */
};

/* @files are the paths that SIGHT_FILES stands for, and end with NULL. */
struct vantage vantage_find(const char *const *files);

/* Whether it would find again, if that were still there, what was found under @digest. */
bool vantage_covers(const struct vantage *vantage, uint32_t digest);
