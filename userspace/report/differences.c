// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/differences.h"

#include <string.h>

#include "lists/syntax.h"
#include "report/comparison.h"
#include "report/names.h"
#include "report/reach.h"
#include "report/terminal.h"

#define EXAMPLES 8

static char *describe_options(const struct list_options *options)
{
	AUTO_FREE char *ports = ports_format(options);
	AUTO_FREE char *reach = list_reach_text(list_reach_of(options));

	return must_printf("%s on %s%s%s%s",
			   options->allowlist ? "allow" : list_mode_name(options->mode),
			   ports ?: "all ports", reach, options->bogons ? ", with bogons" : "",
			   options->fetched ? ", as a feed" : "");
}

static void show_list(struct change *change, const struct generation *old,
		      const struct held_list *after)
{
	const struct held_list *before = held_lists_find(&old->lists, after->name);
	const bool is_new = !before || !held_is_in_image(before);
	AUTO_FREE char *heading = NULL, *from = NULL, *to = NULL;

	if (held_is_same(before, after) && old->filter_file == change->next.filter_file) {
		report("would keep list %s as it is", after->name);
		return;
	}
	heading = must_printf("would %s list %s", is_new ? "add" : "reload", after->name);
	list_change_text(heading,
			 &(struct list_change){ after->name, is_new ? NULL : before, after },
			 &change->old.shelf, EXAMPLES);
	if (is_new || !before->digest || !after->digest)
		return;
	from = describe_options(&before->options);
	to = describe_options(&after->options);
	if (strcmp(from, to) != 0)
		report("  its settings would change from \"%s\" to \"%s\"", from, to);
}

static void add_entries(struct list *list, const struct allowances *set)
{
	const struct allowance *allowance;

	vec_for_each(allowance, &set->items)
		list_add(list, &allowance->entry, 0);
}

static void show_allowlist(const struct change *change)
{
	AUTO_LIST struct list before = { 0 }, after = { 0 };
	AUTO_ALLOWANCES struct allowances old = { 0 };

	allowances_read(&old, &change->old.view, BW_ALLOW_LISTED);
	add_entries(&before, &old);
	add_entries(&after, &change->allowlist);
	lists_difference_text("would change the allowlist", &before, &after, EXAMPLES);
}

static bool is_approximate(const struct bw_view *image)
{
	return image->base && bw_view_header(image)->approx.kinds;
}

void differences_show(struct change *change)
{
	const struct generation nothing = { 0 };
	const struct generation *old = change->old.view.base ? &change->old.generation : &nothing;
	AUTO_COMPARISON struct comparison comparison = generations_compare(old, &change->next);
	const struct bw_view fresh = change_view(change);
	const struct held_list *held;

	vec_for_each(held, &change->next.lists)
		if (held_is_in_image(held))
			show_list(change, old, held);
	if (is_approximate(&change->old.view) && !is_approximate(&fresh))
		report("would make the filter exact");
	if (change->allowlist_changes)
		show_allowlist(change);
	if (comparison.settings.count)
		report("would change the settings:");
	setting_changes_text(&comparison);
}
