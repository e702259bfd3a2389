/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces of this network namespace, and the XDP program on each. */
#pragma once

#include <linux/bpf.h>
#include <net/if.h>

#include "base/memory.h"
#include "kernel/instance.h"

enum link_mode {
	MODE_ANY,
	MODE_NATIVE,
	MODE_GENERIC,
	MODE_OFFLOAD,
};

enum link_owner {
	OWNER_NONE,	  /* no program, or a dispatcher that Bloomwall is not in */
	OWNER_US,	  /* Bloomwall, on this instance's maps */
	OWNER_OTHER_MAPS, /* Bloomwall, on another instance's maps or on unpinned ones */
	OWNER_FOREIGN,
};

struct link {
	char name[IF_NAMESIZE];
	char kind[IF_NAMESIZE]; /* "bond", "bridge", "veth"; empty for a NIC */
	uint32_t index;
	uint32_t master; /* the index of its bond or bridge, or 0 */
	uint32_t lower;	 /* the index of the interface that carries it, or 0 */
	uint32_t ports;	 /* how many interfaces have it as their master */
	uint32_t type;	 /* ARPHRD_* */
	enum link_mode mode;
	enum link_owner owner;
	bool shared;	     /* through libxdp's dispatcher */
	uint32_t program_id; /* with @program: Bloomwall's, if it is in the dispatcher */
	char program[BPF_OBJ_NAME_LEN];
};

/* Appends a struct link for each interface. @instance may be closed: then nothing is OWNER_US. */
int links_read(const struct instance *instance, struct vec *links);

/* NULL if there is none. */
struct link *links_at(const struct vec *links, uint32_t index);

/* Says so if there is none. */
const struct link *links_find(const struct vec *links, const char *name);

const char *link_mode_name(enum link_mode mode);
bool link_runs_bloomwall(const struct link *link);
bool link_is_kind(const struct link *link, const char *kind);
bool link_is_ethernet(const struct link *link);

/* Why a Bloomwall program on @link does not filter with this instance's lists, or NULL. */
const char *link_problem(const struct link *link);
