// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/differences.h"

#include <inttypes.h>
#include <sys/param.h>

#include "base/message.h"
#include "lists/diff.h"
#include "lists/syntax.h"
#include "report/names.h"
#include "report/reach.h"

#define EXAMPLES 8

static void show_entries(char sign, const struct list *list)
{
	struct list_cursor cursor = { 0 };
	const struct item_text *text;
	uint64_t shown = 0;

	for (; shown < EXAMPLES && list_next(list, &cursor); shown++)
		report("  %c %s", sign, entry_format(&cursor.entry).text);
	for (text = list->items[SHAPE_TEXT].items; shown < MIN(EXAMPLES, list_count(list));
	     text++, shown++)
		report("  %c %.*s", sign, (int)text->length,
		       (const char *)list->text.items + text->offset);
	if (list_count(list) > shown)
		report("  %c and %" PRIu64 " more", sign, list_count(list) - shown);
}

static void show_difference(const char *heading, const struct list *before,
			    const struct list *after)
{
	struct list added = { 0 }, removed = { 0 };

	list_difference(after, before, &added);
	list_difference(before, after, &removed);
	report("%s: %" PRIu64 " added, %" PRIu64 " removed", heading, list_count(&added),
	       list_count(&removed));
	show_entries('+', &added);
	show_entries('-', &removed);
	list_free(&added);
	list_free(&removed);
}

static char *describe_options(const struct list_options *options)
{
	AUTO_FREE char *ports = ports_format(options);
	AUTO_FREE char *reach = list_reach_text(list_reach_of(options));

	return must_printf("%s on %s%s%s%s",
			   options->allowlist ? "allow" : list_mode_name(options->mode),
			   ports ?: "all ports", reach, options->bogons ? ", with bogons" : "",
			   options->fetched ? ", as a feed" : "");
}

/* Without saved lists, the image still knows a list's size and mode. */
static void show_list(const struct change *change, const struct bw_list_info *info)
{
	const struct held_list *held = held_lists_find(&change->old.generation.lists, info->name);
	struct list recorded;
	const struct list *before =
		held && shelf_get((struct shelf *)&change->old.shelf, held, &recorded) ? &recorded :
											 NULL;
	const struct list *after = lists_find(&change->lists, info->name);
	const uint32_t was = view_find_list(&change->old.view, info->name);
	AUTO_FREE char *heading =
		must_printf("would %s list %s", was ? "reload" : "add", info->name);
	AUTO_FREE char *from = NULL, *to = NULL;
	const struct bw_list_info *old;

	view_lists(&change->old.view, &old);
	if (after && (!was || (before && list_count(before) == old[was - 1].entries)))
		show_difference(heading, was ? before : &(struct list){ 0 }, after);
	else
		report("%s: %llu entries, now %llu", heading, info->entries,
		       was ? old[was - 1].entries : 0);
	if (!was)
		return;
	from = before && after ? describe_options(&before->options) :
				 must(strdup(list_mode_name(old[was - 1].mode)));
	to = before && after ? describe_options(&after->options) :
			       must(strdup(list_mode_name(info->mode)));
	if (strcmp(from, to) != 0)
		report("  its settings would change from \"%s\" to \"%s\"", from, to);
}

static bool stays_the_same(const struct change *change, const char *name)
{
	return change->old.view.base &&
	       change->old.generation.filter_file == change->next.filter_file &&
	       held_is_same(held_lists_find(&change->old.generation.lists, name),
			    held_lists_find(&change->next.lists, name));
}

static struct list list_of(const struct allowances *set)
{
	const struct allowance *allowance;
	struct list list = { 0 };

	vec_for_each(allowance, &set->items)
		list_add(&list, &allowance->entry, 0);
	return list;
}

static void show_allowlist(const struct change *change)
{
	AUTO_ALLOWANCES struct allowances old = { 0 };
	struct list before, after = list_of(&change->allowlist);

	allowances_read(&old, &change->old.view, BW_ALLOW_LISTED);
	before = list_of(&old);
	show_difference("would change the allowlist", &before, &after);
	list_free(&before);
	list_free(&after);
}

static bool is_approximate(const struct bw_view *image)
{
	return image->base && bw_view_header(image)->approx.kinds;
}

void differences_show(const struct change *change)
{
	const struct bw_view fresh = change_view(change);
	const struct bw_list_info *infos;
	const uint32_t count = view_lists(&fresh, &infos);

	for (uint32_t i = 0; i < count; i++) {
		if (stays_the_same(change, infos[i].name))
			report("would keep list %s as it is", infos[i].name);
		else
			show_list(change, &infos[i]);
	}
	if (is_approximate(&change->old.view) && !is_approximate(&fresh))
		report("would make the filter exact");
	if (change->allowlist_changes)
		show_allowlist(change);
}
