/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the service does for the interfaces, in one pass over them. */
#pragma once

#include "base/error.h"
#include "links/wanted.h"

struct follow_options {
	bool network_is_set_up; /* so the interfaces have their MTUs */
	bool renew; /* load this release's programs, and put them in place of any other's */
};

/*
 * Attaches to each configured interface, mends each attached one, and moves those to a better mode
 * that can take one. It does all that it can, and sets *@changed if it did anything.
 */
int links_follow(const struct instance *instance, const struct link_wishes *wishes,
		 struct follow_options how, bool *changed, struct error *error);
