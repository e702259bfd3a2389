/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A change of policy, as a value. A plan reads lists, has the guard judge them against what is in
 * force, and builds them; change_run() adds the host's own part and publishes. A dry run is all but
 * the last step, and report/summary.h prints the value afterwards.
 */
#pragma once

#include "config/config.h"
#include "image/allow.h"
#include "image/build.h"
#include "kernel/slot.h"
#include "policy/manifest.h"
#include "policy/saved_lists.h"

struct load_request {
	/* At most one of these. */
	const struct vec *lists; /* struct list, as read */
	const struct bw_view *filter_file;
	bool only; /* @lists join those in force, and replace only their namesakes */
	struct guard_limits limits;
	struct approx_request approx;

	const struct allowances *allowlist; /* NULL keeps the one in force */
	bool at_boot;			    /* spare the remembered addresses too */
	bool keep_spared;		    /* and those that are spared now */
	bool force;			    /* take lists that the guard would refuse */
	bool rebuild;			    /* even if the same lists are in force */
	bool dry_run;
	uint64_t trial; /* nanoseconds, or 0 */

	const char *interface; /* to attach, or NULL */
	enum link_mode mode;
	bool rezone; /* work the interfaces' zones out anew, even if no attached one needs it */
};

/* All zero is nothing loaded. */
struct in_force {
	struct mapped map;
	struct bw_view view;
	struct manifest manifest;
	bool on_trial;
};

int in_force_open(struct in_force *policy, const struct instance *instance);
void in_force_close(struct in_force *policy);

bool in_force_is_configured(const struct in_force *policy);
bool in_force_is_by_hand(const struct in_force *policy);

/* What a plan gives. All zero keeps the lists in force. */
struct proposal {
	bool has_lists;
	enum bw_origin origin;
	struct vec lists; /* struct list: borrowed from the request, saved lists or @read */
	struct manifest manifest;
	struct vec read;	      /* struct list: those that the plan read itself */
	struct saved_lists last_boot; /* if it took lists from there */
	bool saved_is_current;	      /* each of @lists is from the saved lists in force */
	struct image image;	      /* empty if the image in force will do */
	struct bw_extent embedded;
	struct build_notes notes;
};

/* Start from all zero but @request. */
struct change {
	struct load_request request;
	struct instance instance; /* closed in a dry run with nothing loaded */
	struct in_force old;
	struct saved_lists saved;    /* of @old */
	struct saved_lists embedded; /* their copy in the image, for when the file is lost */
	struct proposal fresh;

	struct allowances allowlist; /* with what lists add to it */
	struct allowances spared;
	struct vec links;
	const struct link *link; /* the one to attach */

	bool lists_change;
	bool allowlist_changes;
	bool changed;	  /* anything at all, or in a dry run would */
	size_t map_bytes; /* of what was published */
};

/* Fills @change->fresh. It runs again, on a fresh one, if another command changes the lists first.
 */
typedef int change_plan(struct change *change, void *context);

/* Without a @plan, the lists stay. On failure, the lists and attachments are as they were. */
int change_run(struct change *change, change_plan *plan, void *context);

/* For a plan: starts the proposal over, adds to it, and builds it unless it is in force. */
void proposal_begin(struct proposal *fresh, enum bw_origin origin,
		    const struct approx_request *approx);
void proposal_add(struct proposal *fresh, const struct list *list, const struct list_facts *facts);
int change_build(struct change *change);

/* The list that @facts describe, if @saved has all of it. */
const struct list *saved_lists_find_whole(const struct saved_lists *saved,
					  const struct list_facts *facts);

/* The step between building and publishing, for an image that is not to be published. */
int change_add_host_part(struct change *change);

/* What packets meet after the change. */
static inline struct bw_view change_view(const struct change *change)
{
	return change->fresh.image.lines.count ? image_view(&change->fresh.image) :
						 change->old.view;
}

void change_free(struct change *change);
#define AUTO_CHANGE __attribute__((cleanup(change_free)))
