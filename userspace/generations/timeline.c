// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "generations/timeline.h"

#include "generations/entries.h"

/* How many entries of one version of a list hold the subject. */
struct version_count {
	uint64_t digest;
	int64_t count;
};

struct walk {
	const struct entry *subject;
	bool only_last;
	struct vec counts;  /* struct version_count */
	struct vec holders; /* struct list_crossing: lists that hold it in the later generation */
};

/* A port rule from anywhere says nothing about one address. */
static bool holds(const struct entry *entry, const struct entry *subject)
{
	return entry->family == subject->family && span_overlaps(&entry->src, &subject->src) &&
	       (!entry->scope.protocol || span_prefix_length(&entry->src, entry->family));
}

static int64_t count_in_run(const struct list *list, enum item_type type, struct run run,
			    const struct entry *subject)
{
	int64_t count = 0;

	for (; run.first < run.end; run.first++) {
		const struct entry entry = list_entry(list, type, run.first, NULL);

		count += holds(&entry, subject);
	}
	return count;
}

static int64_t count_in_list(const struct list *list, const struct entry *subject)
{
	struct run runs[RUNS_NEAR];
	int64_t count = 0;

	for (enum item_type type = 0; type < ITEM_TYPES; type++) {
		if (type == ITEM_TEXT)
			continue;
		entries_runs_near(list, type, subject, runs);
		for (size_t i = 0; i < RUNS_NEAR; i++)
			count += count_in_run(list, type, runs[i], subject);
	}
	return count;
}

/* A packed version's base is a later one, so it has nearly always been counted just before. */
static int64_t count_in_version(struct walk *walk, uint64_t digest)
{
	const size_t index = walk->counts.count;
	AUTO_ENTRIES struct entries entries = { 0 };
	int64_t count;

	for (size_t i = index; i--;)
		if (((const struct version_count *)walk->counts.items)[i].digest == digest)
			return ((const struct version_count *)walk->counts.items)[i].count;
	*vec_push(&walk->counts, struct version_count) = (struct version_count){ digest, 0 };
	if (!digest || !entries_open_unchecked(&entries, digest))
		return 0;
	count = count_in_list(&entries.list, walk->subject) -
		count_in_list(&entries.lacking, walk->subject) +
		count_in_version(walk, entries.base);
	((struct version_count *)walk->counts.items)[index].count = count;
	return count;
}

static bool has_list(const struct vec *crossings, const char *name)
{
	const struct list_crossing *crossing;

	vec_for_each(crossing, crossings)
		if (!strcmp(crossing->list, name))
			return true;
	return false;
}

static void find_holders(struct walk *walk, const struct generation *generation, bool is_newest,
			 struct vec *holders)
{
	const struct held_list *held;

	vec_for_each(held, &generation->lists) {
		struct list_crossing holder = { generation->number, generation->made, "",
						CROSSING_ENTERED };

		if (held->flags & HELD_LEFT_OUT ||
		    (walk->only_last && !is_newest && !has_list(&walk->holders, held->name)) ||
		    count_in_version(walk, held->digest) <= 0)
			continue;
		memcpy(holder.list, held->name, sizeof(holder.list));
		*vec_push(holders, struct list_crossing) = holder;
	}
}

/* Adds those of @some that @others lack, as crossings of this @kind by the generation of @when. */
static void add_missing(struct vec *crossings, const struct vec *some, const struct vec *others,
			struct list_crossing when, enum crossing_kind kind)
{
	const struct list_crossing *holder;

	when.kind = kind;
	vec_for_each(holder, some) {
		memcpy(when.list, holder->list, sizeof(when.list));
		if (!has_list(others, holder->list))
			*vec_push(crossings, struct list_crossing) = when;
	}
}

static void walk_back(struct walk walk, uint64_t newest, struct vec *crossings)
{
	AUTO_GENERATION struct generation generation = { 0 };
	AUTO_VEC struct vec numbers = { 0 };
	struct list_crossing later = { 0 };

	state_files_list(STATE_GENERATION, &numbers);
	for (size_t i = numbers.count; i--;) {
		const uint64_t number = ((const uint64_t *)numbers.items)[i];
		struct vec holders = { 0 };

		if (number > newest || !generation_read(&generation, number))
			continue;
		find_holders(&walk, &generation, !later.generation, &holders);
		if (later.generation) {
			add_missing(crossings, &walk.holders, &holders, later, CROSSING_ENTERED);
			add_missing(crossings, &holders, &walk.holders, later, CROSSING_LEFT);
		}
		vec_free(&walk.holders);
		walk.holders = holders;
		later = (struct list_crossing){ .generation = number, .time = generation.made };
		if (walk.only_last && !holders.count)
			break;
	}
	add_missing(crossings, &walk.holders, &(struct vec){ 0 }, later,
		    later.generation == 1 ? CROSSING_ENTERED : CROSSING_WAS_THERE);
	vec_free(&walk.holders);
	vec_free(&walk.counts);
}

void timeline_find(struct vec *crossings, uint64_t newest, const struct entry *subject)
{
	walk_back((struct walk){ .subject = subject }, newest, crossings);
}

void timeline_find_last(struct vec *crossings, uint64_t newest, const struct entry *subject)
{
	walk_back((struct walk){ .subject = subject, .only_last = true }, newest, crossings);
}
