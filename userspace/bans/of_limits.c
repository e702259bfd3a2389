// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/of_limits.h"

#include <stdlib.h>

#include "limits/bans.h"

static struct ban ban_from(const struct limit_ban *made)
{
	struct ban ban = ban_of(made->entry, BW_LIVE_BAN, made->until);

	ban.owner = made->owner;
	ban.since = time(NULL) - (bw_now() - made->since) / BW_SECOND;
	return ban;
}

void bans_of_limits(const struct limiter *limiter, struct vec *bans)
{
	AUTO_VEC struct vec in_force = { 0 };
	const struct limit_ban *made;

	limit_bans_read(limiter, &in_force);
	vec_for_each(made, &in_force)
		*vec_push(bans, struct ban) = ban_from(made);
}

void bans_of_limits_draft_new(struct limiter *limiter, struct journal_draft *draft)
{
	AUTO_VEC struct vec fresh = { 0 };
	const struct limit_ban *made;

	limit_bans_take_new(limiter, &fresh);
	vec_for_each(made, &fresh) {
		const struct ban ban = ban_from(made);

		journal_draft_ban(draft, &ban);
	}
}

/* @held is sorted. Returns whether @owner had a ban on @entry. */
static bool end_ban(struct limiter *limiter, const struct vec *held, const struct entry *entry,
		    const char *owner, struct journal_draft *draft)
{
	const struct ban sought = { .entry = *entry, .list = BW_LIVE_BAN, .owner = owner };
	struct ban *found = bsearch(&sought, held->items, held->count, sizeof(sought), ban_compare);

	if (!found || ban_is_lift(found))
		return false;
	limit_ban_end(limiter, &(struct limit_ban){ .entry = *entry, .owner = owner });
	ban_make_lift(found);
	journal_draft_ban(draft, found);
	return true;
}

void bans_of_limits_del(struct limiter *limiter, const struct vec *bans, struct live_ended *ended,
			struct journal_draft *draft)
{
	const struct ban *ban = bans->items;
	AUTO_VEC struct vec held = { 0 };

	bans_of_limits(limiter, &held);
	if (!held.count)
		return;
	qsort(held.items, held.count, sizeof(*ban), ban_compare);
	for (uint32_t limit = 0; limit < limiter_count(limiter); limit++) {
		const char *owner = limiter->owner[limit];

		for (size_t i = 0; i < bans->count; i++)
			if (!*ban[i].owner || !strcmp(ban[i].owner, owner))
				ended[i].bans +=
					end_ban(limiter, &held, &ban[i].entry, owner, draft);
	}
}
