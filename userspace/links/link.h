/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces of this network namespace, and the programs on each. */
#pragma once

#include <linux/bpf.h>
#include <net/if.h>

#include "base/memory.h"
#include "kernel/instance.h"
#include "links/tc.h"

enum link_mode {
	MODE_ANY,
	MODE_NATIVE,
	MODE_GENERIC,
	MODE_TC,
	MODE_DISPATCHER, /* only ever asked for: native, in a dispatcher that is started if need be
			  */
	MODE_OFFLOAD,
};

enum link_owner {
	OWNER_NONE,	  /* no program, or a dispatcher that Bloomwall is not in */
	OWNER_US,	  /* Bloomwall, on this instance's maps */
	OWNER_OTHER_MAPS, /* Bloomwall, on another instance's maps or on unpinned ones */
	OWNER_FOREIGN,
};

struct xdp_hook {
	enum link_mode mode;
	enum link_owner owner;
	bool shared; /* through libxdp's dispatcher */
	uint32_t id; /* with @name: Bloomwall's, if it is in the dispatcher */
	char name[BPF_OBJ_NAME_LEN];
};

struct link {
	char name[IF_NAMESIZE];
	char kind[IF_NAMESIZE]; /* "bond", "bridge", "veth"; empty for a NIC */
	uint32_t index;
	uint32_t master; /* the index of its bond or bridge, or 0 */
	uint32_t lower;	 /* the index of the interface that carries it, or 0 */
	uint32_t ports;	 /* how many interfaces have it as their master */
	uint32_t type;	 /* ARPHRD_* */
	uint32_t mtu;
	bool up;

	/* What filters arriving packets: this instance on either hook, or else what XDP runs. */
	enum link_mode mode;
	enum link_owner owner;
	struct xdp_hook xdp;
	struct tc_program tc[TC_SIDES]; /* this instance's; the id is 0 if there is none */
	bool needs_egress;		/* for the policy in force */
};

/* Appends a struct link for each interface. @instance may be closed: then nothing is OWNER_US. */
int links_read(const struct instance *instance, struct vec *links);

/* The same, without looking at any program. */
int links_list(struct vec *links);

/* NULL if there is none. */
struct link *links_at(const struct vec *links, uint32_t index);

/* Says so if there is none. */
const struct link *links_find(const struct vec *links, const char *name);

const char *link_mode_name(enum link_mode mode);

/* The mode that a user may ask for by @name, or MODE_ANY. */
enum link_mode link_mode_named(const char *name);
#define LINK_MODE_NAMES "native, tc, generic or dispatcher"

bool link_is_in_mode(const struct link *link, enum link_mode mode);
bool link_runs_bloomwall(const struct link *link);
bool link_is_kind(const struct link *link, const char *kind);
bool link_is_ethernet(const struct link *link);

bool link_needs_egress_for(const struct vec *links, const struct link *link,
			   const struct bw_view *image);

/* Whether this instance has any program there, if only for packets that leave. */
bool link_has_our_program(const struct link *link);

/* Whether it runs a policy's own program outside a dispatcher, where no reload can reach it. */
bool link_lacks_stub(const struct link *link);

/* Whether its MTU was raised under our native program, and the driver now drops large packets. */
bool link_loses_packets(const struct link *link);

/* Why a Bloomwall program on @link does not filter as this instance's lists say, or NULL. */
const char *link_problem(const struct link *link);
