// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/allowlist.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/text.h"
#include "image/lookup.h"
#include "limits/image.h"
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

/* A feed may not allow local address space, just as it may not block it. */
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

void allowlist_add_list(struct allowances *set, const struct list *list)
{
	for (struct list_cursor at = { 0 }; list_next(list, &at);)
		(list->options.fetched ? add_public_part : add_on_ports)(
			set, list, (struct allowance){ at.entry, BW_ALLOW_LISTED, at.line, 0 });
}

int allowlist_check(const struct allowances *set, struct error *error)
{
	AUTO_IMAGE struct image scratch = { 0 };

	image_start(&scratch);
	return image_set_allowances(&scratch, set, error);
}

int allowlist_read(struct allowances *set, const char *argument, struct error *error)
{
	AUTO_LISTS struct vec lists = { 0 };
	const struct list *list;

	if (lists_read(&lists, argument, &(struct list_options){ 0 },
		       &(struct read_options){ .strict = true }, error))
		return -1;
	vec_for_each(list, &lists)
		allowlist_add_list(set, list);
	return 0;
}

static struct list *add_allow_list(struct vec *lists, const char *name, const char *path)
{
	struct list *list = vec_push(lists, struct list);

	*list = (struct list){ .path = must(strdup(path)), .options.allowlist = true };
	snprintf(list->name, sizeof(list->name), "%s", name);
	return list;
}

static struct list *list_of_file(struct vec *lists, const char *path)
{
	AUTO_FREE char *name = must_printf(ALLOW_FILES "/%s", path + (*path == '/'));
	const size_t length = strlen(name);

	if (length >= BW_NAME_BYTES || !text_is_printable(name, length)) {
		free(name);
		name = must_printf(ALLOW_FILES "/%08lx",
				   crc32_z(0, (const Bytef *)path, strlen(path)));
	}
	return lists_find(lists, name) ?: add_allow_list(lists, name, path);
}

void allowlist_to_lists(const struct allowances *set, struct vec *lists)
{
	const struct allowance *allowance;
	struct list *list = NULL;

	add_allow_list(lists, ALLOW_FILES, ALLOW_FILES);
	vec_for_each(allowance, &set->items) {
		if (!list || allowance->source != allowance[-1].source)
			list = list_of_file(lists, allowance_source(set, allowance));
		list_add(list, &allowance->entry, allowance->line);
	}
}

int allowlist_read_files(struct vec *lists, const struct vec *paths, struct error *error)
{
	AUTO_ALLOWANCES struct allowances set = { 0 };
	const char *const *path;

	vec_for_each(path, paths)
		if (config_refuse_pipe(*path, error) || allowlist_read(&set, *path, error))
			return -1;
	allowlist_to_lists(&set, lists);
	return 0;
}

void allowances_add_all(struct allowances *set, const struct allowances *more)
{
	const struct allowance *allowance;

	vec_for_each(allowance, &more->items)
		allowances_add(set, allowance, allowance_source(more, allowance));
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
	const bool has_limits = view_limits(image).count;
	const struct allowance *host;

	vec_for_each(host, &wanted->items)
		if ((has_limits || image_holds_host(image, &host->entry)) &&
		    !allowances_inside(spared, &host->entry))
			allowances_add(missing, host, allowance_source(wanted, host));
}
