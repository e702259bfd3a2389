/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces of this network namespace, and the programs on each. */
#pragma once

#include <linux/bpf.h>
#include <net/if.h>

#include "base/error.h"
#include "base/memory.h"
#include "kernel/identity.h"
#include "links/tc.h"

/* Of an alternative name, with its NUL. The main one has IF_NAMESIZE. */
#define LINK_NAME_BYTES 128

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
	OWNER_US,	  /* Bloomwall, on this instance's maps or orphaned */
	OWNER_OTHER_MAPS, /* Bloomwall, on another instance's maps */
	OWNER_FOREIGN,
};

enum link_owner owner_of_program(const struct program_identity *program);

struct xdp_hook {
	enum link_mode mode;
	enum link_owner owner;
	bool shared;	/* through libxdp's dispatcher */
	bool is_behind; /* an earlier program of the dispatcher does not hand on what it passes */
	uint32_t id;	/* with @program: Bloomwall's, if it is in the dispatcher */
	struct program_identity program;
};

/* What is OWNER_US on one tc hook. */
struct tc_attachment {
	struct tc_program first; /* its id is 0 if there is none */
	struct program_identity program;
	uint32_t count; /* over 1 only if a move to the front was killed */
	bool is_behind; /* somebody else's filter runs earlier, and may keep packets from it */
	bool is_stuck;	/* and the kernel lets nothing go ahead of that filter */
};

struct link {
	char name[IF_NAMESIZE];
	const char *names;	/* @name and its alternative ones, with a space between two */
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
	struct tc_attachment tc[TC_SIDES];
	bool needs_egress; /* for the policy in force */
};

/* Fills @links with a struct link for each interface, by rising index. @instance may be closed. */
int links_read(const struct instance *instance, struct vec *links, struct error *error);

/* The same, without looking at any program. */
int links_list(struct vec *links, struct error *error);

/* A copy of @names that lasts as long as the process, so that a struct link needs no freeing. */
const char *link_names_keep(const char *names);

/* NULL if there is none. */
struct link *links_at(const struct vec *links, uint32_t index);

/* By any of its names; NULL if there is none. links_find() sets a cause then. */
const struct link *links_named(const struct vec *links, const char *name);
const struct link *links_find(const struct vec *links, const char *name, struct error *error);

const char *link_mode_name(enum link_mode mode);

/* The mode that a user may ask for by @name, or MODE_ANY. */
enum link_mode link_mode_named(const char *name);
#define LINK_MODE_NAMES "native, tc, generic or dispatcher"

bool interface_is_glob(const char *pattern);
bool link_has_name(const struct link *link, const char *name);
bool link_is_in_mode(const struct link *link, enum link_mode mode);
bool link_runs_bloomwall(const struct link *link);
bool link_is_kind(const struct link *link, const char *kind);
bool link_is_ethernet(const struct link *link);

/* Whether it has left this namespace since it was read. That is never a failure. */
bool link_is_gone(const struct link *link);

/* Whether this instance has any program there, if only for packets that leave. */
bool link_has_our_program(const struct link *link);

/* The program that arriving packets meet first, if the link is OWNER_US. */
const struct program_identity *link_program(const struct link *link);

/* Whether it is OWNER_US and not orphaned. */
bool link_is_attached(const struct link *link);

/* Whether it runs a program that was made for a dispatcher outside one, where no reload reaches. */
bool link_lacks_dispatcher(const struct link *link);

/* Whether its MTU was raised under our native program, and the driver now drops large packets. */
bool link_loses_packets(const struct link *link);

/* Why a Bloomwall program on @link does not filter as this instance's lists say, or NULL. */
const char *link_problem(const struct link *link);
