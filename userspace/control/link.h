/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces of this network namespace, and the XDP program on each. */
#pragma once

#include <linux/bpf.h>
#include <net/if.h>

#include "base/memory.h"
#include "control/instance.h"

enum link_mode {
	MODE_ANY,
	MODE_NATIVE,
	MODE_GENERIC,
	MODE_OFFLOAD,
};

enum link_owner {
	OWNER_NONE,
	OWNER_US,	  /* Bloomwall, on this instance's maps */
	OWNER_OTHER_MAPS, /* Bloomwall, on another instance's maps or on unpinned ones */
	OWNER_FOREIGN,
};

struct link {
	char name[IF_NAMESIZE];
	char kind[IF_NAMESIZE]; /* "bond", "bridge", "veth"; empty for a NIC */
	uint32_t index;
	uint32_t master; /* the index of its bond or bridge, or 0 */
	uint32_t type;	 /* ARPHRD_* */
	enum link_mode mode;
	enum link_owner owner;
	uint32_t program_id;
	char program[BPF_OBJ_NAME_LEN];
};

/* Appends a struct link for each interface. @instance may be closed: then nothing is OWNER_US. */
int links_read(const struct instance *instance, struct vec *links);

/* Says so if there is none. */
const struct link *links_find(const struct vec *links, const char *name);

const char *link_mode_name(enum link_mode mode);
bool link_is_ethernet(const struct link *link);

/* Why a Bloomwall program on @link does not filter with this instance's lists, or NULL. */
const char *link_problem(const struct link *link);
