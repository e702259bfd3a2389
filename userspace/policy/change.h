/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A change of policy. A plan makes the next generation from the one in force, and builds its image.
 * change_run() then adds the host's own part and commits: it records the generation, publishes it,
 * and moves the pointer. A dry run is all but the commit, and report/summary.h prints the result.
 */
#pragma once

#include "base/error.h"
#include "image/allow.h"
#include "image/build.h"
#include "policy/in_force.h"

struct load_request {
	/* Only load_change() and load_preview() read these. Set at most one of the first two. */
	const struct vec *lists; /* struct list, as read */
	const struct bw_view *filter_file;
	const struct vec *settings; /* char *: the text of each of @lists' settings; or NULL */
	bool only; /* @lists join those in force, and replace only their namesakes */
	struct approx_request approx;
	const struct vec *limits; /* struct limit: for load_preview(); or NULL */

	/* For every plan. */
	const struct allowances *allowlist; /* NULL keeps the one in force */
	bool keep_spared;		    /* spare those hosts too that are spared now */
	bool rezone;			    /* work the interfaces' zones out anew */
	bool force;			    /* take lists that the guard would refuse */
	bool rebuild;			    /* even if the same lists are in force */
	bool packs_history;		    /* also pack old generations, which is slow */
	bool leaves_bans; /* the service restores them itself, after it has attached */
	bool dry_run;
	uint64_t trial; /* nanoseconds, or 0 */

	const char *interface; /* to attach, or NULL */
	enum link_mode mode;
};

/* Start from all zero but @request. */
struct change {
	struct load_request request;
	struct instance instance; /* closed in a dry run with nothing loaded */
	struct in_force old;	  /* its shelf has the entries of @next too */

	/* What the plan gives. */
	struct generation next;
	bool is_void;	      /* there is nothing to put in force */
	bool sets_lists;      /* the operator chose the lists, which ends a trial */
	bool declines_config; /* no boot is to bring back the configuration that was in force */
	bool declines_edits;  /* a boot with no note of trials distrusts every edit */
	struct vec lists;     /* struct list: borrowed, those that @image was built from */
	struct image image;   /* empty if the one in force will do */
	struct build_notes notes;
	struct allowances allowlist;
	bool lists_change;
	bool allowlist_changes;

	/* What change_run() adds. */
	struct allowances spared;
	struct vec links;
	const struct link *link; /* the one to attach */
	bool is_new;		 /* @next is a generation of its own */
	bool changed;		 /* anything at all, or in a dry run would */
	size_t map_bytes;	 /* of what was published */
};

/*
 * Edits @change->next, which starts as a copy of the generation in force, and ends with
 * change_build(). It runs again if another command changes the policy first.
 */
typedef int change_plan(struct change *change, void *context, struct error *error);

/* Without a @plan, the generation stays. On failure, the policy and attachments are as before. */
int change_run(struct change *change, change_plan *plan, void *context, struct error *error);

/* Builds the lists and the allowlist of @change->next, unless they are in force. */
int change_build(struct change *change, struct error *error);

/*
 * Adds what is this host's own to the image: allowances, spared hosts and zones. change_run() calls
 * it before the commit, and load_preview() in place of one.
 */
int change_add_host_part(struct change *change, struct error *error);

/* What packets meet after the change. */
static inline struct bw_view change_view(const struct change *change)
{
	return change->image.lines.count ? image_view(&change->image) : change->old.view;
}

void change_free(struct change *change);
#define AUTO_CHANGE __attribute__((cleanup(change_free)))
