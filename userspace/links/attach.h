/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Putting the XDP program on an interface, and taking it off. Nobody else's is ever touched. */
#pragma once

#include "links/link.h"

/* Says why, and returns -1, if link_attach() would have to refuse. Warns of what it would miss. */
int link_check(const struct link *link, enum link_mode mode);

/*
 * Native, else generic, unless @mode says which; or into the dispatcher, if there is one. Our own
 * program is replaced with no gap.
 */
int link_attach(const struct instance *instance, const struct link *link, enum link_mode mode);

/* @link is OWNER_US. */
int link_detach(const struct instance *instance, const struct link *link);

/* Detaches each of @links that is OWNER_US, in an order that the kernel allows. */
int links_detach(const struct instance *instance, struct vec *links);
