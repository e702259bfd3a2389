/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The lines of `ipset save` and `ipset restore`, as bans. */
#pragma once

#include "bans/ban.h"
#include "base/error.h"
#include "base/memory.h"

/* Set @chosen, and the rest to zero. */
struct ipset_lines {
	const char *chosen; /* the sets to take, between commas; or NULL */
	struct vec sets;
	const char *only[BW_FAMILIES]; /* the set that has had elements of each family */
	const char *second;	       /* another such, if none was chosen: it may be a whitelist */
};

bool ipset_line_is(const char *line);

/* As ban_parse(), but @ban's note may need escaping. The set is the owner unless @ban has one. */
const char *ipset_line_parse(struct ipset_lines *state, char *line, struct ban *ban, bool *blank);

/* After the last line: fails if a chosen set never came. */
int ipset_lines_check_choice(const struct ipset_lines *state, struct error *error);

void ipset_lines_free(struct ipset_lines *state);
