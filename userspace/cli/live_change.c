// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/live_change.h"

#include <stdlib.h>
#include <time.h>

#include "bans/of_limits.h"
#include "bans/saved_bans.h"
#include "cli/unattached.h"
#include "host/lockout.h"
#include "image/lookup.h"
#include "lists/syntax.h"
#include "policy/trial.h"
#include "report/terminal.h"

#define WARNINGS_SHOWN 10

static bool may_warn(struct live_change *change)
{
	return change->warnings++ < WARNINGS_SHOWN;
}

/* Says so where the verdict on an entry's first key is not what the user just asked for. */
static void warn_of_verdict(struct live_change *change, const struct bw_filter *filter,
			    const struct ban *ban, bool banned)
{
	const struct entry entry = entry_for_family(&ban->entry, BW_IPV4);
	const struct bw_flow flow = entry_to_flow(&entry);
	const struct entry key = entry_from_flow(&flow);
	const uint32_t outcome = filter_lookup(filter, &flow).outcome;

	if ((banned ? outcome != BW_ALLOWED : !bw_outcome_drops(outcome)) || !may_warn(change))
		return;
	say("%s %s; `bloomwall why` explains it", entry_format(&key).text,
	    banned		 ? "still passes, as it is allowed" :
	    outcome == BW_BANNED ? "is still blocked by another ban" :
				   "is still blocked by a list");
}

static bool drops(const struct ban *ban)
{
	return ban->list == BW_LIVE_BAN && !ban_is_lift(ban);
}

/* What an entry may have been added as: its prefix, or the host alone if that was refused. */
static void push_every_form(const struct ban_reach *reach, const struct ban *entry,
			    struct vec *bans)
{
	struct ban wide = *entry;

	if (ban_reach_widen(reach, &wide))
		ban_reach_limit(reach, &wide, bans);
	ban_reach_limit(reach, entry, bans);
}

/* Appends all that @ban comes to. If any of it is refused, appends none and says why. */
static char *push_harmless(struct live_change *change, struct lockout *lockout,
			   const struct ban *ban, struct vec *bans)
{
	const size_t before = bans->count;
	char *objection = NULL;

	ban_reach_limit(&change->reach, ban, bans);
	if (change->force || !drops(ban))
		return NULL;
	for (size_t i = before; !objection && i < bans->count; i++)
		objection = lockout_objection(lockout, &((const struct ban *)bans->items)[i].entry,
					      &terminal);
	if (!objection)
		objection = ban_guard_objection(&change->guard, ban);
	if (objection)
		bans->count = before;
	return objection;
}

static int push_addition(struct live_change *change, struct lockout *lockout, struct ban entry,
			 struct vec *bans)
{
	AUTO_FREE char *too_wide = NULL;
	AUTO_FREE char *objection = NULL;
	const size_t before = bans->count;
	struct ban wide = entry;

	if (ban_reach_widen(&change->reach, &wide))
		too_wide = push_harmless(change, lockout, &wide, bans);
	if (bans->count == before)
		objection = push_harmless(change, lockout, &entry, bans);
	if (bans->count > before) {
		if (too_wide && may_warn(change))
			say("only %s is banned, not %s: %s", entry_format(&entry.entry).text,
			    entry_format(&wide.entry).text, too_wide);
		return 0;
	}
	if (!may_warn(change))
		return -1;
	if (objection)
		return error_fail(&terminal, "%s is not banned: %s; --force bans it anyway",
				  entry_format(&entry.entry).text, objection);
	return error_fail(&terminal, "%s has none of the ports of --ports",
			  entry_format(&entry.entry).text);
}

static void warn_of_additions(struct live_change *change, const struct instance *instance,
			      const struct vec *bans)
{
	AUTO_SLOTS struct slots slots = { 0 };
	const struct ban *ban;

	vec_for_each(ban, bans)
		if (drops(ban) && lockout_caution(&ban->entry) && may_warn(change))
			say("%s %s", entry_format(&ban->entry).text, lockout_caution(&ban->entry));
	if (bans->count > WARNINGS_SHOWN || slots_open(instance, &slots, &terminal))
		return;
	vec_for_each(ban, bans)
		if (drops(ban))
			warn_of_verdict(change, &slots.filter, ban, true);
}

/* Appends to @bans what @entries come to, but for those that are refused. */
static int push_additions(struct live_change *change, struct lockout *lockout,
			  const struct vec *entries, struct vec *bans)
{
	const uint32_t now = time(NULL);
	struct ban *entry;
	int result = 0;

	change->warnings = 0;
	vec_reserve(bans, entries->count, sizeof(*entry));
	vec_for_each(entry, entries) {
		entry->since = entry->since ?: now;
		entry->forced = change->force;
		if (ban_is_lift(entry))
			push_every_form(&change->reach, entry, bans);
		else if (push_addition(change, lockout, *entry, bans))
			result = -1;
	}
	return result;
}

static int open_for_adding(const struct live_change *change, struct instance *instance,
			   struct lockout *lockout)
{
	if (trial_open_settled(instance, INSTANCE_CREATE, &terminal))
		return -1;
	return change->force ? 0 : lockout_open(lockout, instance, &terminal);
}

int live_change_add(struct live_change *change, const struct vec *entries)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_LOCKOUT struct lockout lockout = { 0 };
	AUTO_MAPPED struct mapped table = { 0 };
	AUTO_VEC struct vec bans = { 0 };
	int result;

	if (open_for_adding(change, &instance, &lockout) ||
	    (change->guard.is_on && slot_open(&instance, BW_SLOT_LIVE, &table, &terminal)))
		return -1;
	ban_guard_begin(&change->guard, table.base);
	result = push_additions(change, &lockout, entries, &bans);
	if (!bans.count || saved_bans_add(&instance, &bans, &change->tally, &terminal) || result)
		return -1;
	warn_of_additions(change, &instance, &bans);
	instance_unlock(&instance);
	if (!change->checked_links && drops(bans.items)) {
		change->checked_links = true;
		warn_if_unattached(&instance);
	}
	return 0;
}

static size_t count_ended(struct live_change *change, const struct live_ended *ended, size_t count)
{
	size_t total = 0;

	for (size_t i = 0; i < count; i++) {
		change->removed_bans += ended[i].bans;
		change->removed_allowances += ended[i].allowances;
		total += ended[i].bans + ended[i].allowances;
	}
	return total;
}

/* After a reboot there may be no instance yet, and a journal whose bans would come back. */
static enum instance_access access_for_deleting(void)
{
	return saved_bans_exist() ? INSTANCE_CREATE : INSTANCE_WRITE;
}

int live_change_del(struct live_change *change, const struct vec *entries)
{
	AUTO_FREE size_t *starts = must_calloc(entries->count + 1, sizeof(*starts));
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_FREE struct live_ended *ended = NULL;
	AUTO_SLOTS struct slots slots = { 0 };
	const struct ban *entry = entries->items;
	AUTO_VEC struct vec bans = { 0 };

	change->warnings = 0;
	vec_reserve(&bans, entries->count, sizeof(*entry));
	for (size_t i = 0; i < entries->count; i++) {
		push_every_form(&change->reach, &entry[i], &bans);
		starts[i + 1] = bans.count;
	}
	ended = must_calloc(bans.count, sizeof(*ended));
	if (trial_open_settled(&instance, access_for_deleting(), &terminal) ||
	    saved_bans_del(&instance, &bans, ended, &terminal) ||
	    slots_open(&instance, &slots, &terminal))
		return -1;
	for (size_t i = 0; i < entries->count; i++, entry++) {
		if (!count_ended(change, ended + starts[i], starts[i + 1] - starts[i]) &&
		    may_warn(change))
			error_set(&terminal, "there is no ban or allowance of exactly %s%s%s",
				  entry_format(&entry->entry).text, *entry->owner ? " by " : "",
				  entry->owner);
		warn_of_verdict(change, &slots.filter, entry, false);
	}
	return 0;
}

/* Ends all that @owner has but those of @kept, which ban_compare() has sorted. */
static int del_others(struct live_change *change, const struct instance *instance,
		      const char *owner, const struct vec *kept)
{
	AUTO_VEC struct vec bans = { 0 }, of_limits = { 0 };
	AUTO_FREE struct live_ended *ended = NULL;
	AUTO_SLOTS struct slots slots = { 0 };
	const struct ban *made;
	struct ban ban;

	saved_bans_restore(instance, RESTORE_ALL, &terminal);
	if (slots_open(instance, &slots, &terminal))
		return -1;
	bans_of_limits(slots_limiter(&slots), &of_limits);
	vec_for_each(made, &of_limits)
		if (!strcmp(made->owner, owner))
			*vec_push(&bans, struct ban) = *made;
	for (uint32_t at = 0; live_table_next(slots.map[BW_SLOT_LIVE].base, &at, &ban);)
		if (!strcmp(ban.owner, owner) &&
		    !(kept->count &&
		      bsearch(&ban, kept->items, kept->count, sizeof(ban), ban_compare)))
			*vec_push(&bans, struct ban) = ban;
	ended = must_calloc(bans.count, sizeof(*ended));
	if (saved_bans_del(instance, &bans, ended, &terminal))
		return -1;
	count_ended(change, ended, bans.count);
	return 0;
}

int live_change_del_owner(struct live_change *change, const char *owner)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	const int opened = instance_try_open(&instance, access_for_deleting(), &terminal);

	if (opened)
		return opened == INSTANCE_ABSENT ? 0 : -1;
	return del_others(change, &instance, owner, &(struct vec){ 0 });
}

int live_change_set_owner(struct live_change *change, const char *owner, const struct vec *entries)
{
	AUTO_INSTANCE struct instance instance = { 0 };
	AUTO_LOCKOUT struct lockout lockout = { 0 };
	AUTO_VEC struct vec bans = { 0 };
	int result;

	if (open_for_adding(change, &instance, &lockout))
		return -1;
	ban_guard_begin(&change->guard, NULL);
	result = push_additions(change, &lockout, entries, &bans);
	if (bans.count)
		qsort(bans.items, bans.count, sizeof(struct ban), ban_compare);
	if (del_others(change, &instance, owner, &bans))
		return -1;
	if (saved_bans_add(&instance, &bans, &change->tally, &terminal))
		return -1;
	return result;
}
