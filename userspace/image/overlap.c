// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/overlap.h"

/*
 * Rules that a wider one hides do not count towards BW_RULES_MAX, so any number may be open. Past
 * this many at each step, and that many more in all, a sweep gives up before it gets quadratic.
 */
#define EFFORT_PER_STEP (4 * BW_RULES_MAX)
#define EFFORT_EXTRA (1 << 20)

struct open_class {
	uint32_t list;
	uint32_t class;
	int64_t ranges;
};

struct group {
	struct vec classes; /* struct open_class, by list */
	size_t place;	    /* in @open_terms */
};

static void *item_or_zeros(struct vec *vec, size_t index, size_t size)
{
	if (index >= vec->count) {
		const size_t more = index + 1 - vec->count;

		memset(vec_extend(vec, more, size), 0, more * size);
	}
	return (char *)vec->items + index * size;
}

static uint32_t terms_of(struct overlap *overlap, uint32_t class, const struct bw_rule *chain)
{
	uint32_t *known = item_or_zeros(&overlap->terms_of, class, sizeof(*known));
	struct bw_rule rules[BW_RULES_MAX];
	size_t count = 0;

	if (!*known) {
		do {
			rules[count] = *chain;
			rules[count++].list = 0;
		} while (chain++->more);
		*known = classes_intern(&overlap->terms, rules, count) + 1;
	}
	return *known - 1;
}

/* Returns whether that changed the group's first class. */
static bool group_change(struct group *group, struct open_class change)
{
	struct open_class *open = group->classes.items;
	size_t at = 0, end = group->classes.count;

	while (at < end) {
		const size_t middle = (at + end) / 2;

		if (open[middle].list < change.list)
			at = middle + 1;
		else
			end = middle;
	}
	end = group->classes.count;
	if (at == end || open[at].list != change.list) {
		open = vec_push(&group->classes, struct open_class) - end;
		memmove(open + at + 1, open + at, (end - at) * sizeof(*open));
		open[at] = change;
		return !at;
	}
	open[at].ranges += change.ranges;
	if (open[at].ranges)
		return false;
	memmove(open + at, open + at + 1, (--group->classes.count - at) * sizeof(*open));
	return !at;
}

void overlap_change(struct overlap *overlap, uint32_t class, int change)
{
	const struct bw_rule *chain = classes_chain(overlap->classes, class);
	const uint32_t terms = chain ? terms_of(overlap, class, chain) : 0;
	struct group *group = item_or_zeros(&overlap->groups, terms, sizeof(*group));
	uint32_t *open_terms, *deciding;

	if (!group->classes.count) {
		group->place = overlap->open_terms.count;
		*vec_push(&overlap->open_terms, uint32_t) = terms;
		*vec_push(&overlap->deciding, uint32_t) = class;
	}
	if (!group_change(group, (struct open_class){ chain ? chain->list : class, class, change }))
		return;
	overlap->changed = true;
	open_terms = overlap->open_terms.items;
	deciding = overlap->deciding.items;
	if (group->classes.count) {
		deciding[group->place] = ((const struct open_class *)group->classes.items)->class;
		return;
	}
	deciding[group->place] = deciding[--overlap->deciding.count];
	open_terms[group->place] = open_terms[--overlap->open_terms.count];
	((struct group *)overlap->groups.items)[open_terms[group->place]].place = group->place;
	if (terms)
		vec_free(&group->classes);
}

uint32_t overlap_class(struct overlap *overlap)
{
	const size_t count = overlap->deciding.count;

	if (!overlap->changed)
		return overlap->class;
	overlap->changed = false;
	overlap->effort += (int64_t)count - EFFORT_PER_STEP;
	if (overlap->effort > EFFORT_EXTRA)
		return CLASS_TOO_LARGE;
	overlap->class = classes_union_sharing(overlap->classes, overlap->deciding.items, count,
					       &overlap->tail);
	return overlap->class;
}

void overlap_free(struct overlap *overlap)
{
	struct group *group;

	vec_for_each(group, &overlap->groups)
		vec_free(&group->classes);
	vec_free(&overlap->groups);
	vec_free(&overlap->terms_of);
	vec_free(&overlap->open_terms);
	vec_free(&overlap->deciding);
	classes_free(&overlap->terms);
}
