// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "policy/rollback.h"

#include <inttypes.h>

#include "policy/allowed_hosts.h"

static bool has_same_lists_under(const struct generation *a, const struct generation *b,
				 const char *name)
{
	const struct held_list *held;

	vec_for_each(held, &a->lists)
		if (name_is_under(held->name, name) &&
		    !held_is_same(held, held_lists_find(&b->lists, held->name)))
			return false;
	return held_lists_digest(&a->lists, name) == held_lists_digest(&b->lists, name);
}

/* It first gives @target the latest addresses of each allow-host, which no rollback takes back. */
static bool would_change(const struct rollback *rollback, const struct generation *now,
			 struct generation *target)
{
	if (rollback->only)
		return !has_same_lists_under(target, now, rollback->only);
	allowed_hosts_take_newer(target, now);
	generation_sort(target);
	return !generation_equal(target, now);
}

static int read_target(const struct rollback *rollback, const struct generation *now,
		       struct generation *target, struct error *error)
{
	uint64_t number = rollback->number ?: now->parent;

	if (!number)
		return error_fail(error, "no earlier generation is on record");
	for (;; number = target->parent) {
		if (generation_require(target, number, error))
			return -1;
		if (would_change(rollback, now, target) || rollback->number || !target->parent)
			break;
	}
	if (rollback->only && !held_lists_find_under(&target->lists, rollback->only))
		return error_fail(error, "generation %" PRIu64 " has no list %s in force", number,
				  rollback->only);
	return 0;
}

static bool has_section(const struct generation *generation, const char *name)
{
	if (name_is_under(name, ALLOW_FILES))
		return generation->config.allows.count;
	return config_section_of(&generation->config, name);
}

/* The lists keep their place, which decides whose counter a packet goes to. */
static int take_only(struct generation *next, const struct generation *target, const char *name,
		     struct error *error)
{
	AUTO_HELD_LISTS struct vec earlier = { 0 };
	struct vec lists = { 0 };
	struct held_list *held;

	if ((next->filter_file || target->filter_file) && !name_is_under(name, ALLOW_FILES))
		return error_fail(error,
				  "a filter file is a whole set of lists, so roll all of it back");
	held_lists_add_under(&earlier, &target->lists, name);
	vec_for_each(held, &earlier) {
		const struct held_list *now = held_lists_find(&next->lists, held->name);
		const bool by_hand = held->flags & HELD_BY_HAND;

		if (now && !(now->flags & (HELD_BY_HAND | HELD_ALLOWANCES)) && by_hand)
			held_lists_add(&next->displaced, now);
		if (!has_section(next, name) || held_lists_find(&next->displaced, held->name) ||
		    (next->by_hand && !(held->flags & HELD_ALLOWANCES)))
			held->flags |= HELD_BY_HAND;
	}
	vec_for_each(held, &next->lists) {
		if (!name_is_under(held->name, name)) {
			held_lists_add(&lists, held);
		} else {
			held_lists_add_all(&lists, &earlier);
			held_lists_free(&earlier);
		}
	}
	held_lists_add_all(&lists, &earlier);
	held_lists_free(&next->lists);
	next->lists = lists;
	return 0;
}

/*
 * Marks each list that differs from @old, so that no timer or boot refreshes it. A configured list
 * that is now absent gets a marked placeholder, for the same reason.
 */
static void mark_rolled_back(struct generation *next, const struct generation *old)
{
	struct held_list *held;

	vec_for_each(held, &next->lists) {
		const struct held_list *was = held_lists_find(&old->lists, held->name);

		held->flags &= ~HELD_ROLLED_BACK;
		if (!held_is_same(held, was) || was->flags & HELD_ROLLED_BACK ||
		    (held->flags ^ was->flags) & HELD_BY_HAND ||
		    next->filter_file != old->filter_file)
			held->flags |= HELD_ROLLED_BACK;
	}
	vec_for_each(held, &old->lists) {
		struct held_list absent = { .flags = HELD_ROLLED_BACK | HELD_LEFT_OUT };

		memcpy(absent.name, held->name, sizeof(absent.name));
		absent.flags |= held->flags & HELD_ALLOWANCES;
		if (!next->by_hand && !(held->flags & HELD_BY_HAND) &&
		    has_section(next, held->name) && !held_lists_find(&next->lists, held->name))
			held_lists_add(&next->lists, &absent);
	}
}

static int plan_rollback(struct change *change, void *context, struct error *error)
{
	const struct generation *old = &change->old.generation;
	AUTO_GENERATION struct generation target = { 0 };
	struct rollback *rollback = context;

	if (read_target(rollback, old, &target, error))
		return -1;
	rollback->taken = target.number;
	change->sets_lists = change->declines_config = true;
	if (!rollback->only) {
		generation_copy(&change->next, &target);
		change->next.number = old->number;
		change->next.parent = old->parent;
	} else if (take_only(&change->next, &target, rollback->only, error)) {
		return -1;
	}
	mark_rolled_back(&change->next, old);
	return change_build(change, error);
}

int rollback_change(struct rollback *rollback, struct change *change, struct error *error)
{
	return change_run(change, plan_rollback, rollback, error);
}
