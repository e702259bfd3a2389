// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/load.h"

#include <stdlib.h>

#include "config/text.h"
#include "generations/confirmed.h"
#include "kernel/marks.h"
#include "policy/guard.h"

/*
 * Keeps a configured list that is being replaced by hand. A boot returns to it, and needs this copy
 * if its source cannot be read then.
 */
static void displace(struct generation *next, const struct held_list *held)
{
	if (!(held->flags & HELD_BY_HAND) && held->digest)
		held_lists_add(&next->displaced, held)->flags &= ~HELD_ROLLED_BACK;
}

static void displace_all(struct generation *next)
{
	struct held_list *lists = next->lists.items;

	for (size_t i = 0; i < next->lists.count; i++)
		if (!(lists[i].flags & HELD_ALLOWANCES))
			displace(next, &lists[i]);
	for (size_t i = next->lists.count; i--;)
		if (!(lists[i].flags & HELD_ALLOWANCES))
			held_lists_remove(&next->lists, &lists[i]);
	next->by_hand = true;
	next->filter_file = 0;
}

/* A filter file has no entries to look at, so it is taken as it was built. */
static int take_filter_file(struct change *change, struct error *error)
{
	const struct bw_view *file = change->request.filter_file;
	struct generation *next = &change->next;
	struct held_list *held;

	if (change->request.only)
		return error_fail(
			error,
			"a filter file is a whole set of lists, so --only cannot add it to others");
	displace_all(next);
	next->approx = (struct approx_request){ 0 };
	next->filter_file = shelf_add_filter_file(&change->old.shelf, file);
	held_lists_of_image(&next->lists, file);
	vec_for_each(held, &next->lists)
		if (!(held->flags & HELD_ALLOWANCES))
			held->flags |= HELD_BY_HAND;
	return 0;
}

/* Each list keeps its place, which decides whose counter a packet goes to. */
static int take_list(struct change *change, const struct list *list, const char *settings,
		     struct error *error)
{
	const struct held_list *before = held_lists_find(&change->old.generation.lists, list->name);
	struct held_list *place = held_lists_find(&change->next.lists, list->name);
	const struct guard_terms terms = { .limits = list_settings_guard(settings),
					   .force = change->request.force };
	struct held_list held;

	if (name_is_under(list->name, ALLOW_FILES))
		return error_fail(error,
				  "%s stands for the allow files; give another name as NAME=FILE",
				  ALLOW_FILES);
	if (guard_judge(list, change->old.view.base ? before : NULL, &terms, &held, error))
		return -1;
	held.flags |= HELD_BY_HAND;
	if (place) {
		displace(&change->next, place);
		free(place->settings);
	} else {
		place = vec_push(&change->next.lists, struct held_list);
	}
	*place = held;
	place->settings = must(strdup(settings));
	shelf_add(&change->old.shelf, held.digest, list, 0);
	return 0;
}

static int take_lists(struct change *change, struct error *error)
{
	const struct load_request *request = &change->request;
	const char *const *settings = request->settings ? request->settings->items : NULL;
	const struct list *lists = request->lists->items;
	int result = 0;

	if (!request->only || !change->next.number) {
		displace_all(&change->next);
		change->next.approx = request->approx;
	} else if (approx_requested(&request->approx)) {
		return error_fail(error,
				  "--only keeps the filter as exact or approximate as it is");
	} else if (change->next.filter_file) {
		return error_fail(
			error, "--only cannot keep the lists of a filter file; load all the lists");
	}
	for (size_t i = 0; i < request->lists->count; i++)
		if (take_list(change, &lists[i], settings ? settings[i] : "", error))
			result = -1;
	return result;
}

static int plan_given(struct change *change, void *unused, struct error *error)
{
	const struct load_request *request = &change->request;

	(void)unused;
	change->sets_lists = request->lists || request->filter_file;
	if (request->allowlist)
		hold_allowlist(&change->next, &change->old.shelf, request->allowlist);
	if ((request->filter_file && take_filter_file(change, error)) ||
	    (request->lists && take_lists(change, error)))
		return -1;
	return change_build(change, error);
}

int load_change(struct change *change, struct error *error)
{
	struct load_request *request = &change->request;
	const bool replaces = request->lists || request->filter_file || request->allowlist;

	/* Each approximate build drops other innocent sources, which is what a reload is for. */
	request->rebuild |= approx_requested(&request->approx);
	if (change_run(change, replaces ? plan_given : NULL, NULL, error))
		return -1;
	if (change->sets_lists && !request->trial && !request->dry_run)
		mark_clear(MARK_LOST);
	return 0;
}

int load_preview(const struct load_request *request, struct image *image, struct error *error)
{
	AUTO_CHANGE struct change change = { .request = *request };

	if (request->limits)
		vec_append(&change.next.limits_by_hand, request->limits->items,
			   request->limits->count, sizeof(struct limit));
	if (plan_given(&change, NULL, error) || change_add_host_part(&change, error))
		return -1;
	*image = change.image;
	change.image = (struct image){ 0 };
	return 0;
}
