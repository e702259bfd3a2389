/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What the operator has said about this network namespace's interfaces since the boot, beyond the
 * configuration. One that was attached by hand is missed when it goes. One that was detached by
 * hand is left alone until it is made anew, or the service starts.
 */
#pragma once

#include "links/link.h"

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

/* After `service stop`, nothing attaches by itself. */
void wanted_links_set_stopped(bool stopped);
bool wanted_links_are_stopped(void);
