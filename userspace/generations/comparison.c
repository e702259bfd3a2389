// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/comparison.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lists/diff.h"
#include "lists/slice.h"

/* It skips the empty placeholder named ALLOW_FILES, which is no change to show. */
static const struct held_list *find_in_force(const struct generation *generation, const char *name)
{
	const struct held_list *held = held_lists_find(&generation->lists, name);

	return held && !(held->flags & HELD_LEFT_OUT) && strcmp(name, ALLOW_FILES) != 0 ? held :
											  NULL;
}

static void compare_lists(struct vec *changes, const struct generation *before,
			  const struct generation *after)
{
	const struct held_list *held;

	vec_for_each(held, &after->lists) {
		const struct held_list *old = find_in_force(before, held->name);

		if (find_in_force(after, held->name) &&
		    (!old || old->digest != held->digest ||
		     (!held->digest && before->filter_file != after->filter_file)))
			*vec_push(changes, struct list_change) =
				(struct list_change){ held->name, old, held };
	}
	vec_for_each(held, &before->lists)
		if (find_in_force(before, held->name) && !find_in_force(after, held->name))
			*vec_push(changes, struct list_change) =
				(struct list_change){ held->name, held, NULL };
}

/* Adds each line of @text as a text key, behind the heading of its section. */
static void add_lines(struct list *lines, const char *heading, const char *text)
{
	AUTO_FREE char *copy = must(strdup(text ?: ""));

	for (char *rest = copy, *line; *(line = strsep(&rest, "\n")) && rest;) {
		AUTO_FREE char *key = must_printf("%s%s%s", heading, *heading ? " " : "", line);

		if (*line == '[')
			heading = line;
		else
			list_add_text(lines, key, strlen(key), 0);
	}
}

static void add_limits_by_hand(struct list *lines, const struct vec *limits)
{
	const struct limit *limit;

	vec_for_each(limit, limits) {
		AUTO_FREE char *keys = limit_is_removal(limit) ? NULL : limit_describe(limit);
		AUTO_FREE char *line =
			must_printf("[limit %s, by hand] %s", limit->name, keys ?: "removed");

		list_add_text(lines, line, strlen(line), 0);
	}
}

static void add_settings(struct list *lines, const struct generation *generation)
{
	const struct approx_request *approx = &generation->approx;
	const struct held_list *held;

	add_lines(lines, "", generation->config.text);
	add_limits_by_hand(lines, &generation->limits_by_hand);
	vec_for_each(held, &generation->lists) {
		AUTO_FREE char *heading = must_printf("[list %s, by hand]", held->name);

		if (held->flags & HELD_BY_HAND && held_is_in_image(held))
			add_lines(lines, heading, held->settings);
	}
	if (generation->by_hand && approx_requested(approx)) {
		AUTO_FREE char *line = approx->bits ?
					       must_printf("bits=%" PRIu64 "\n", approx->bits) :
					       must_printf("approximate=%g\n", approx->rate);

		add_lines(lines, "[by hand]", line);
	}
}

static void add_missing(struct vec *changes, const struct list *lines, const struct list *others,
			bool is_added)
{
	AUTO_LIST struct list only = { 0 };

	list_difference(lines, others, &only);
	for (size_t i = 0; i < only.items[ITEM_TEXT].count; i++) {
		const struct slice line = list_item_bytes(&only, ITEM_TEXT, i);
		char *text = must(strndup(line.at, slice_length(line)));
		char *url = strstr(text, "://");

		if (url) {
			*url = '\0';
			must_append(&text, "://...");
		}
		*vec_push(changes, struct setting_change) =
			(struct setting_change){ text, is_added };
	}
}

struct comparison generations_compare(const struct generation *before,
				      const struct generation *after)
{
	AUTO_LIST struct list earlier = { 0 }, later = { 0 };
	struct comparison comparison = { 0 };

	compare_lists(&comparison.lists, before, after);
	add_settings(&earlier, before);
	add_settings(&later, after);
	add_missing(&comparison.settings, &earlier, &later, false);
	add_missing(&comparison.settings, &later, &earlier, true);
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	struct setting_change *change;

	vec_for_each(change, &comparison->settings)
		free(change->text);
	vec_free(&comparison->settings);
	vec_free(&comparison->lists);
}
