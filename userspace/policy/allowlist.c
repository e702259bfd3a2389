// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/allowlist.h"

#include "image/lookup.h"
#include "lists/local.h"
#include "lists/read.h"

static void add_on_ports(struct allowances *set, const struct list *list,
			 struct allowance allowance)
{
	const struct list_options *options = &list->options;
	const struct entry whole = allowance.entry;

	for (unsigned int i = 0; i < (options->port_count ?: 1U); i++) {
		allowance.entry = whole;
		if (!options->port_count || entry_limit_ports(&allowance.entry, &options->ports[i]))
			allowances_add(set, &allowance, list->path);
	}
}

/* A download has no say in local space, here as in a blocklist. */
static void add_public_part(struct allowances *set, const struct list *list,
			    struct allowance allowance)
{
	const struct entry whole = allowance.entry;

	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		struct bw_span pieces[LOCAL_BLOCKS + 1];
		const struct bw_span *span = &allowance.entry.src;
		unsigned int count;

		if (!entry_has_family(&whole, family))
			continue;
		allowance.entry = entry_for_family(&whole, family);
		count = local_cut(span, family, local_touch(span, family, &list->options).spared,
				  pieces);
		for (unsigned int i = 0; i < count; i++) {
			allowance.entry.src = pieces[i];
			add_on_ports(set, list, allowance);
		}
	}
}

static void add_list(struct allowances *set, const struct list *list)
{
	for (struct list_cursor at = { 0 }; list_next(list, &at);)
		(list->options.fetched ? add_public_part : add_on_ports)(
			set, list, (struct allowance){ at.entry, BW_ALLOW_LISTED, at.line, 0 });
}

void allowlist_join_lists(struct allowances *set, const struct vec *lists)
{
	const struct list *list;

	vec_for_each(list, lists)
		if (list->options.allowlist)
			add_list(set, list);
}

int allowlist_check(const struct allowances *set)
{
	AUTO_IMAGE struct image scratch = { 0 };

	image_start(&scratch);
	return image_set_allowances(&scratch, set);
}

int allowlist_read(struct allowances *set, const char *argument)
{
	AUTO_LISTS struct vec lists = { 0 };
	const struct list *list;

	if (lists_read(&lists, argument, &(struct list_options){ 0 },
		       &(struct read_options){ .strict = true }))
		return -1;
	vec_for_each(list, &lists)
		add_list(set, list);
	return 0;
}

/* One that cannot be built would fail the lists that come with it. */
int allowlist_read_configured(struct allowances *set, const struct config *config)
{
	const char *const *path;
	int result = 0;

	vec_for_each(path, &config->allows)
		result = result ?: config_refuse_pipe(*path) ?: allowlist_read(set, *path);
	result = result ?: allowlist_check(set);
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

static bool holds_flow(const struct bw_filter *filter, const struct bw_flow *flow)
{
	const struct bw_evidence as_source = filter_gather(filter, flow);

	return bw_evidence_any(&as_source) || filter_gather_mirror(filter, flow).hits;
}

/* A flow that hides its ports meets every port rule, so this finds those too. */
bool image_holds_host(const struct bw_view *image, const struct entry *entry)
{
	const struct bw_filter filter = { .slot[BW_SLOT_LISTS] = *image };
	const struct bw_flow alone = entry_to_flow(entry);
	struct bw_flow with_ports = alone;

	with_ports.flags = BW_FLOW_HIDES_PORTS;
	with_ports.protocol = BW_PROTOCOL_UNKNOWN;
	return image->base && (holds_flow(&filter, &alone) || holds_flow(&filter, &with_ports));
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
