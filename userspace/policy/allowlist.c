// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/allowlist.h"

#include "filter/lookup.h"
#include "lists/read.h"

void allowlist_add_list(struct allowances *set, const struct list *list)
{
	for (struct list_cursor at = { 0 }; list_next(list, &at);)
		allowances_add(set, &(struct allowance){ at.entry, BW_ALLOW_LISTED, at.line, 0 },
			       list->path);
}

int allowlist_read(struct allowances *set, const char *argument)
{
	AUTO_LISTS struct vec lists = { 0 };
	const struct list *list;

	if (lists_read(&lists, argument, &(struct list_options){ 0 },
		       &(struct read_options){ .strict = true }))
		return -1;
	vec_for_each(list, &lists)
		allowlist_add_list(set, list);
	return 0;
}

/* One that cannot be built would fail the lists that come with it. */
int allowlist_read_configured(struct allowances *set, const struct config *config)
{
	AUTO_IMAGE struct image scratch = { 0 };
	const char *const *path;
	int result = 0;

	vec_for_each(path, &config->allows)
		result = result ?: config_refuse_pipe(*path) ?: allowlist_read(set, *path);
	image_start(&scratch);
	result = result ?: image_set_allowances(&scratch, set);
	if (result)
		allowances_free(set);
	return result;
}

void allowlist_of_image(const struct bw_view *image, const struct manifest *manifest,
			struct allowances *own, struct allowances *joined)
{
	AUTO_ALLOWANCES struct allowances all = { 0 };
	const struct allowance *allowance;
	size_t left;

	allowances_read(&all, image, BW_ALLOW_LISTED);
	left = all.items.count;
	vec_for_each(allowance, &all.items)
		allowances_add(left-- > manifest->head.joined_allowances ? own : joined, allowance,
			       allowance_source(&all, allowance));
}

void allowances_add_all(struct allowances *set, const struct allowances *more)
{
	const struct allowance *allowance;

	vec_for_each(allowance, &more->items)
		allowances_add(set, allowance, allowance_source(more, allowance));
}

bool allowances_equal(const struct allowances *a, const struct allowances *b)
{
	const struct allowance *left = a->items.items, *right = b->items.items;

	if (a->items.count != b->items.count)
		return false;
	for (size_t i = 0; i < a->items.count; i++)
		if (memcmp(&left[i].entry, &right[i].entry, sizeof(left->entry)) != 0)
			return false;
	return true;
}

/* A flow that hides its ports meets every port rule, so this finds those too. */
bool image_holds_host(const struct bw_view *image, const struct entry *entry)
{
	const struct bw_filter filter = { .slot[BW_SLOT_LISTS] = *image };
	struct bw_flow flow = entry_to_flow(entry);
	const struct bw_evidence alone = bw_gather(&filter, &flow);

	flow.flags = BW_FLOW_HIDDEN;
	flow.protocol = BW_PROTOCOL_UNKNOWN;
	return bw_evidence_any(&alone) || bw_gather(&filter, &flow).hits;
}

void spared_missing(const struct bw_view *image, const struct allowances *wanted,
		    const struct allowances *spared, struct allowances *missing)
{
	const struct allowance *host;

	vec_for_each(host, &wanted->items)
		if (image_holds_host(image, &host->entry) &&
		    !allowances_inside(spared, &host->entry))
			allowances_add(missing, host, allowance_source(wanted, host));
}
