// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "report/comparison.h"

#include <inttypes.h>

#include "lists/diff.h"
#include "lists/slice.h"
#include "lists/syntax.h"
#include "report/json.h"
#include "report/terminal.h"

char *list_title(const char *name)
{
	if (name_is_under(name, ALLOW_FILES))
		return must_printf("allow file %s", name + strlen(ALLOW_FILES));
	return must_printf("list %s", name);
}

/* False if the entries of either side are not on record. */
static bool get_sides(const struct list_change *change, struct shelf *shelf, struct list *before,
		      struct list *after)
{
	return (!change->before || shelf_get(shelf, change->before, before)) &&
	       (!change->after || shelf_get(shelf, change->after, after));
}

/* Calls @show for the first @most entries and text keys. */
static void show_each(const struct list *list, uint64_t most,
		      void (*show)(const char *mark, const char *entry), const char *mark)
{
	for (struct list_cursor at = { 0 }; most && list_next(list, &at); most--)
		show(mark, entry_format(&at.entry).text);
	for (size_t i = 0; i < most && i < list->items[ITEM_TEXT].count; i++) {
		const struct slice bytes = list_item_bytes(list, ITEM_TEXT, i);
		AUTO_FREE char *key = must(strndup(bytes.at, slice_length(bytes)));

		show(mark, key);
	}
}

static void show_line(const char *sign, const char *text)
{
	report("  %s %s", sign, text);
}

static void entries_text(const char *sign, const struct list *list, uint64_t most)
{
	show_each(list, most, show_line, sign);
	if (list_count(list) > most)
		report("  %s and %" PRIu64 " more", sign, list_count(list) - most);
}

void lists_difference_text(const char *heading, const struct list *before, const struct list *after,
			   uint64_t most)
{
	AUTO_LIST struct list added = { 0 }, removed = { 0 };

	list_difference(after, before, &added);
	list_difference(before, after, &removed);
	report("%s: %" PRIu64 " added, %" PRIu64 " removed", heading, list_count(&added),
	       list_count(&removed));
	entries_text("+", &added, most);
	entries_text("-", &removed, most);
}

void list_change_text(const char *heading, const struct list_change *change, struct shelf *shelf,
		      uint64_t most)
{
	struct list before = { 0 }, after = { 0 };

	if (get_sides(change, shelf, &before, &after))
		lists_difference_text(heading, &before, &after, most);
	else
		report("%s: %" PRIu64 " entries, in place of %" PRIu64
		       "; which ones is not on record",
		       heading, change->after ? change->after->count : 0,
		       change->before ? change->before->count : 0);
}

static void count_json(const char *name, const struct held_list *held)
{
	if (held)
		json_uint(name, held->count);
	else
		json_null(name);
}

static void only_in_json(const char *name, const struct list *list, const struct list *other)
{
	AUTO_LIST struct list only = { 0 };

	list_difference(list, other, &only);
	json_array(name);
	show_each(&only, UINT64_MAX, json_string, NULL);
	json_array_end();
}

void list_changes_json(const struct comparison *comparison, struct shelf *shelf)
{
	const struct list_change *change;

	json_array("lists");
	vec_for_each(change, &comparison->lists) {
		struct list before = { 0 }, after = { 0 };

		json_object(NULL);
		json_string("name", change->name);
		count_json("entries_before", change->before);
		count_json("entries", change->after);
		if (shelf && get_sides(change, shelf, &before, &after)) {
			only_in_json("added", &after, &before);
			only_in_json("removed", &before, &after);
		}
		json_object_end();
	}
	json_array_end();
}

void setting_changes_text(const struct comparison *comparison)
{
	const struct setting_change *change;

	vec_for_each(change, &comparison->settings)
		show_line(change->is_added ? "+" : "-", change->text);
}

static void settings_json(const char *name, const struct comparison *comparison, bool are_added)
{
	const struct setting_change *change;

	json_array(name);
	vec_for_each(change, &comparison->settings)
		if (change->is_added == are_added)
			json_string(NULL, change->text);
	json_array_end();
}

void setting_changes_json(const struct comparison *comparison)
{
	settings_json("settings_added", comparison, true);
	settings_json("settings_removed", comparison, false);
}
