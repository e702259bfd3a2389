// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/load.h"

#include "base/message.h"
#include "policy/guard.h"

/* A filter file has no entries to look at, so it is taken as it was built. */
static int plan_filter_file(struct change *change)
{
	const struct bw_view *file = change->request.filter_file;
	const struct bw_header *header = bw_view_header(file),
			       *old = bw_view_header(&change->old.view);
	struct image *image = &change->fresh.image;
	struct bw_view copy;

	if (change->request.only)
		return fail(
			"a filter file is a whole set of lists, so --only cannot add it to others");
	if (old && old->seed == header->seed && old->checksum == header->checksum &&
	    !change->request.rebuild)
		return 0;
	image_copy(image, file, header->portable_lines);
	image_header(image)->origin = BW_ORIGIN_HAND;
	image_header(image)->manifest = (struct bw_extent){ 0, 0 };
	copy = image_view(image);
	manifest_read(&change->fresh.manifest, &copy);
	return 0;
}

static int add_given(struct change *change, const struct list *list)
{
	const struct guard_terms terms = { .limits = change->request.limits,
					   .force = change->request.force };
	const struct list_facts *before = manifest_find(&change->old.manifest, list->name);
	struct list_facts facts;

	if (guard_judge(list, before, &terms, &facts))
		return -1;
	facts.flags |= FACTS_BY_HAND;
	proposal_add(&change->fresh, list, &facts);
	return 0;
}

static int add_kept(struct change *change, const struct list_facts *facts)
{
	const struct list *list = saved_lists_find_whole(&change->saved, facts);

	if (!list && !(facts->flags & FACTS_LEFT_OUT))
		return fail(
			"--only cannot keep the list %s, as its entries are not on record: it came from a filter file, is approximate, or the disk was full; load all the lists",
			facts->name);
	proposal_add(&change->fresh, list, facts);
	return 0;
}

/* Each list keeps its place, which decides whose counter a packet goes to. */
static int keep_others(struct change *change)
{
	const struct bw_header *old = bw_view_header(&change->old.view);
	const struct approx_request approx = manifest_approx(&change->old.manifest);
	const struct list_facts *facts;
	int result = 0;

	if (approx_requested(&change->request.approx))
		return fail("--only keeps the filter as exact or approximate as it is");
	proposal_begin(&change->fresh, old->origin, &approx);
	vec_for_each(facts, &change->old.manifest.lists) {
		const struct list *given = lists_find(change->request.lists, facts->name);

		result |= given ? add_given(change, given) : add_kept(change, facts);
	}
	return result;
}

static int plan_given(struct change *change, void *unused)
{
	const bool keeps = change->request.only && change->old.view.base;
	const struct list *list;
	int result = 0;

	(void)unused;
	if (change->request.filter_file)
		return plan_filter_file(change);
	if (keeps)
		result = keep_others(change);
	else
		proposal_begin(&change->fresh, BW_ORIGIN_HAND, &change->request.approx);
	vec_for_each(list, change->request.lists)
		if (!keeps || !manifest_find(&change->old.manifest, list->name))
			result |= add_given(change, list);
	return result ?: change_build(change);
}

int load_change(struct change *change)
{
	const bool replaces = change->request.lists || change->request.filter_file;

	/* Each approximate build drops other innocent sources, which is what a reload is then for.
	 */
	change->request.rebuild |= approx_requested(&change->request.approx);
	return change_run(change, replaces ? plan_given : NULL, NULL);
}

int load_preview(const struct load_request *request, struct image *image)
{
	AUTO_CHANGE struct change change = { .request = *request };

	if (plan_given(&change, NULL) || change_add_host_part(&change))
		return -1;
	*image = change.fresh.image;
	change.fresh.image = (struct image){ 0 };
	return 0;
}
