/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Replacing the set of lists, and attaching: everything between an image and the kernel. */
#pragma once

#include "links/link.h"
#include "image/allow.h"
#include "image/build.h"

struct load_request {
	/* One of these, or neither to keep the lists in force. */
	const struct vec *lists; /* struct list, as read */
	const struct bw_view *filter_file;

	const struct allowances *allowlist; /* NULL keeps the one in force */
	bool at_boot;			    /* spare the remembered addresses too */
	struct approx_request approx;
	enum bw_origin origin; /* of @lists */
	bool keep_by_hand; /* refuse to replace lists that were loaded by hand or are on trial */
	bool force;	   /* skip the guard against damaged lists */
	bool dry_run;
	uint64_t trial; /* nanoseconds, or 0 */

	const char *interface; /* to attach, or NULL */
	enum link_mode mode;
};

static inline bool lists_are_by_hand(const struct bw_header *in_force)
{
	return in_force && in_force->lists.count && in_force->origin == BW_ORIGIN_HAND;
}

/*
 * Also works out the spared addresses again, which is all that an empty request does. Reports on
 * stdout. On failure, the lists and attachments are as they were.
 */
int load_run(const struct load_request *request);

/* The image of @request's lists or filter file, with its allowlist and this host's spared set. */
int load_preview(const struct load_request *request, struct image *image);
