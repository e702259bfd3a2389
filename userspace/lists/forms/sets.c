// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/forms/sets.h"

#include <stdlib.h>

#include "lists/exceptions.h"

#define SETS_MAX 4096
#define NAMES_SHOWN 12

struct set *sets_get(struct sets *sets, struct slice name)
{
	const char *choices = sets->reader->options->set;
	struct set *all = sets->all.items, *set;

	if (sets->all.count && slice_equal(all[sets->recent].name, name))
		return &all[sets->recent];
	for (sets->recent = 0; sets->recent < sets->all.count; sets->recent++)
		if (slice_equal(all[sets->recent].name, name))
			return &all[sets->recent];
	if (sets->all.count == SETS_MAX) {
		reader_refuse(sets->reader, sets->reader->line,
			      "over the limit of %d sets; save only the one to block", SETS_MAX);
		return &all[--sets->recent];
	}
	set = vec_push(&sets->all, struct set);
	*set = (struct set){ .name = slice_of(must(strndup(name.at, slice_length(name)))),
			     .chosen = !choices || is_chosen(choices, name) };
	return set;
}

void sets_add(struct reader *reader, const struct scanned *scanned, struct slice options)
{
	while (!slice_empty(options) && *options.at != '#') {
		if (take_keyword(&options, "nomatch")) {
			exceptions_add(reader, &scanned->entry, REACH_WIDER);
			return;
		}
		if (take_keyword(&options, "comment"))
			reader_remark(reader, scanned, unquote(take_quoted_word(&options)));
		else if (take_keyword(&options, "timeout") || take_keyword(&options, "expires"))
			reader->has_timeouts |= !slice_is(take_word(&options), "0");
		else
			take_quoted_word(&options);
	}
	reader_add(reader, scanned);
}

void sets_empty(struct sets *sets, const struct set *set, const char *command)
{
	if (set->chosen && set->filled && !set->swapped)
		reader_refuse(
			sets->reader, sets->reader->line,
			"%s empties the set \"%s\" after it was filled; remove that line or the entries",
			command, set->name.at);
}

/* The empty half of a swap is the same set under its other name. */
static bool counts_for(const struct set *set, enum bw_family family)
{
	return family == BW_FAMILIES ||
	       (set->has_family[family] && !set->foreign && (set->filled || !set->swapped));
}

/* The sets of @family, or all for BW_FAMILIES. The caller frees @names. */
static size_t list_names(const struct sets *sets, enum bw_family family, char **names)
{
	const struct set *set;
	size_t count = 0;

	vec_for_each(set, &sets->all)
		if (counts_for(set, family) && count++ < NAMES_SHOWN)
			must_append(names, "%s%.40s", count > 1 ? ", " : "", set->name.at);
	must_append(names, "%s", count > NAMES_SHOWN ? ", ..." : "");
	return count;
}

static void check_choice(struct sets *sets, const char *choices)
{
	AUTO_FREE char *names = NULL;
	const struct set *set;

	list_names(sets, BW_FAMILIES, &names);
	for (struct slice rest = slice_of(choices), choice; take_item(&rest, ',', &choice);) {
		bool found = false;

		vec_for_each(set, &sets->all)
			found |= !set->foreign && slice_equal(set->name, choice);
		if (!found)
			reader_refuse(sets->reader, 0,
				      "it has no set of addresses named \"%.*s\"; its sets are: %s",
				      SLICE_ARGS(choice), names);
	}
}

static void check_ambiguity(struct sets *sets)
{
	size_t address_sets = 0;

	for (enum bw_family family = 0; family < BW_FAMILIES; family++) {
		AUTO_FREE char *names = NULL;
		const size_t count = list_names(sets, family, &names);

		address_sets += count;
		if (count > 1)
			reader_refuse(
				sets->reader, 0,
				"ambiguous: it has several IPv%d sets (%s), and one may be a whitelist; choose with --set NAME",
				family == BW_IPV4 ? 4 : 6, names);
		else if (count && label_allows(slice_of(names)) && !reader_allows(sets->reader))
			reader_refuse(
				sets->reader, 0,
				"by its name, the set \"%s\" is of addresses to allow; if it is to be blocked, choose it with --set",
				names);
	}
	if (!address_sets && !sets->reader->summary.skipped_lines)
		reader_refuse_empty(
			sets->reader,
			"it has no set of plain addresses, and rules and sets of pairs are not read");
}

void sets_finish(struct sets *sets)
{
	struct set *set;

	if (sets->reader->options->set)
		check_choice(sets, sets->reader->options->set);
	else
		check_ambiguity(sets);
	vec_for_each(set, &sets->all)
		free((char *)set->name.at);
	vec_free(&sets->all);
}
