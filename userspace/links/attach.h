/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Putting the filter on an interface, and taking it off. Nobody else's program is ever touched. */
#pragma once

#include "base/error.h"
#include "links/link.h"

/* Says why, and returns -1, if link_attach() would have to refuse. Warns of what it would miss. */
int link_check(const struct vec *links, const struct link *link, enum link_mode mode,
	       struct error *error);

/*
 * Unless @mode says which: the present mode, else into the dispatcher if there is one, else native,
 * else tc. Our own program is replaced with no gap. It adds the egress hook if that is needed.
 */
int link_attach(const struct instance *instance, const struct link *link, enum link_mode mode,
		struct error *error);

/*
 * For the service. Native XDP keeps many drivers from taking a jumbo MTU, so until the network and
 * the link are up, tc stands in for it.
 */
int link_attach_unattended(const struct instance *instance, const struct link *link,
			   enum link_mode mode, bool network_is_set_up, struct error *error);

/* These two take a link that is OWNER_US, and set *@changed if they changed it. */

/*
 * Finishes a move between modes that was killed, leaves a native mode that loses packets, and goes
 * ahead of tc programs that came later.
 */
int link_mend(const struct instance *instance, const struct link *link, bool *changed,
	      struct error *error);

/* Once the network is set up: moves from tc to @mode, or to native mode if that works now. */
int link_improve(const struct instance *instance, const struct vec *links, const struct link *link,
		 enum link_mode mode, bool *changed, struct error *error);

/* Removes whatever this instance has on @link. */
int link_detach(const struct instance *instance, const struct link *link, struct error *error);

/* Does that for each of @links, in an order that the kernel allows. */
int links_detach(const struct instance *instance, struct vec *links, struct error *error);
