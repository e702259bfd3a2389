// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "limits/bans.h"

#include <sys/param.h>

/* A limit that bans, and one reading of both clocks. */
struct banner {
	const struct limiter *limiter;
	const struct bw_limit *rule;
	uint32_t index;
	int64_t now;
	int64_t boot_now;
};

/* Moves to the next limit that bans. Start with only @limiter set. */
static bool banner_next(struct banner *banner)
{
	const struct limiter *limiter = banner->limiter;

	for (banner->index += !!banner->rule; banner->index < limiter_count(limiter);
	     banner->index++) {
		banner->rule = &limiter->rules.limit[banner->index];
		if (banner->rule->ban && !limiter->limit[banner->index].count_only) {
			banner->now = limiter_now(limiter);
			banner->boot_now = (int64_t)bw_now();
			return true;
		}
	}
	return false;
}

#define for_each_banner(banner, of) \
	for (struct banner banner = { .limiter = (of) }; banner_next(&(banner));)

static void append(const struct banner *banner, struct bw_ban_record record, struct vec *bans)
{
	const bool ipv4 = (record.key & BW_KEY_IPV4) == BW_KEY_IPV4;
	const enum bw_family family = ipv4 ? BW_IPV4 : BW_IPV6;
	const struct bw_addr first =
		addr_from_number(ipv4 ? record.key : (u128)record.key << 64, family);
	const unsigned int length =
		limit_prefix_length(&banner->limiter->limit[banner->index], family);
	const int64_t until = banner->boot_now + (record.until - banner->now);

	*vec_push(bans, struct limit_ban) = (struct limit_ban){
		.entry = entry_from_span(prefix_span(&first, length, family), family),
		.owner = banner->limiter->owner[banner->index],
		.since = MAX(MIN(until - banner->rule->ban, banner->boot_now), 1),
		.until = MAX(until, 1),
	};
}

static void append_if_banned(const struct banner *banner, const struct bw_budget_set *set,
			     uint64_t way, struct vec *bans)
{
	const int64_t whole_at = BW_ACQUIRE(set->whole_at[way]);
	const int64_t until = whole_at - BW_BUDGET_BANNED - banner->rule->after_ban;

	if (bw_limit_bans(banner->rule, whole_at, banner->now))
		append(banner, (struct bw_ban_record){ BW_ACQUIRE(set->key[way]), until }, bans);
}

void limit_bans_read(const struct limiter *limiter, struct vec *bans)
{
	for_each_banner(banner, limiter)
	{
		const struct bw_budget_set *sets = limiter_table(limiter, banner.rule->sets_at);

		for (uint32_t set = 0; set <= banner.rule->last_set; set++)
			for (uint64_t way = 0; way < BW_BUDGET_WAYS; way++)
				append_if_banned(&banner, &sets[set], way, bans);
	}
}

/* The set with the budget of @flow's source and its @way there, or NULL if it has none. */
static struct bw_budget_set *find(const struct banner *banner, const struct bw_flow *flow,
				  uint64_t *way)
{
	const struct bw_limit_rules *rules = &banner->limiter->rules;
	const uint64_t key =
		bw_key_start(&flow->src, flow->family) & banner->rule->mask[flow->family];
	struct bw_budget_set *set = bw_limit_set(rules, banner->rule, (char *)banner->limiter, key);

	*way = bw_budget_way(set, key);
	return BW_ACQUIRE(set->key[*way]) == key ? set : NULL;
}

void limit_bans_of(const struct limiter *limiter, const struct bw_filter *filter,
		   const struct bw_flow *flow, struct vec *bans)
{
	const uint32_t outside =
		filter->zones_off |
		(bw_addr_is_local(&flow->src, flow->family) ? BW_OUTSIDE_PUBLIC_SPACE : 0);

	for_each_banner(banner, limiter)
	{
		uint64_t way;
		const struct bw_budget_set *set = find(&banner, flow, &way);

		if (set && !(outside & banner.rule->only_inside) &&
		    !bw_flow_is_unlimited(filter, flow, flow->family))
			append_if_banned(&banner, set, way, bans);
	}
}

void limit_bans_take_new(struct limiter *limiter, struct vec *bans)
{
	for_each_banner(banner, limiter)
	{
		struct bw_ban_log *log = limiter_table(limiter, banner.rule->ban_log_at);
		const uint64_t made = BW_ACQUIRE(log->made);

		if (made - log->taken > BW_BAN_LOG_RECORDS)
			log->taken = made - BW_BAN_LOG_RECORDS;
		for (; log->taken < made; log->taken++)
			append(&banner, log->record[log->taken % BW_BAN_LOG_RECORDS], bans);
	}
}

void limit_ban_end(struct limiter *limiter, const struct limit_ban *ban)
{
	const struct bw_flow flow = { .src = ban->entry.src.first, .family = ban->entry.family };

	for_each_banner(banner, limiter)
	{
		uint64_t way;
		struct bw_budget_set *set = find(&banner, &flow, &way);

		if (set && !strcmp(limiter->owner[banner.index], ban->owner))
			BW_RELEASE(set->whole_at[way], 0);
	}
}
