/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Which of this network namespace's interfaces are to be filtered: those of the configuration, and
 * what the operator has said since the boot. One that was attached by hand is missed when it goes.
 * One that was detached by hand is left alone until it is made anew, or the service starts.
 */
#pragma once

#include "links/link.h"

/* The configuration's `interfaces` and `mode`. */
struct link_wishes {
	const struct vec *interfaces; /* const char *: names and globs */
	enum link_mode mode;
};

/* @link is one of @links. */
bool link_is_configured(const struct link_wishes *wishes, const struct vec *links,
			const struct link *link);

struct wanted_link {
	char name[IF_NAMESIZE];
	uint32_t index;
	bool attached;
};

void wanted_links_note(const struct link *link, bool attached);

/* Returns whether there was a note. */
bool wanted_links_forget(const char *name);
void wanted_links_forget_detached(void);

/* Appends a struct wanted_link for each note. */
void wanted_links_read(struct vec *notes);

/* The one of @notes that is about @link, or NULL. */
const struct wanted_link *wanted_links_find(const struct vec *notes, const struct link *link);

/* After `service stop`, nothing attaches by itself. */
void wanted_links_set_stopped(bool stopped);
bool wanted_links_are_stopped(void);
