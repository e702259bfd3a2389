/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Putting the program in force on one hook of an interface, and taking it off. */
#pragma once

#include "base/error.h"
#include "links/link.h"

/*
 * These replace what is OWNER_US there with no gap, and go ahead of other tc programs. They return
 * 0, an errno that tc_reason() explains, or -1 after saying why.
 */
int link_put(const struct instance *instance, const struct link *link, enum link_mode mode,
	     struct error *error);
int link_put_tc(const struct instance *instance, const struct link *link, enum tc_side side,
		struct error *error);

/* Does that for the egress hook if the policy needs it there. Returns 0 or -1. */
int link_put_egress(const struct instance *instance, const struct link *link, struct error *error);

/* These remove what is OWNER_US, if anything. They return 0 or -1. */
int link_remove_xdp(const struct instance *instance, const struct link *link, struct error *error);
int link_remove_tc(const struct instance *instance, const struct link *link, enum tc_side side,
		   struct error *error);

/* Whether link_put_tc() would move ours to the front, or remove a second one. */
bool tc_attachment_is_misplaced(const struct tc_attachment *attachment);
