// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "limits/limiter.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/times.h>
#include <unistd.h>

#include "counters.h"
#include "lists/local.h"

/* The clock may be a tick behind, and the tick itself may be late. */
#define TICKS_OF_GRACE 2

#define REGULARS_BYTES (sizeof(struct bw_regulars_bucket) << BW_REGULARS_BUCKET_BITS)

/* Moves @end past a table if it is @wanted, and returns the table's offset or 0. */
static uint32_t place(size_t *end, bool wanted, size_t bytes)
{
	const size_t offset = roundup(*end, BW_PAGE_BYTES);

	if (!wanted)
		return 0;
	*end = offset + bytes;
	return offset;
}

static size_t sets_bytes(const struct bw_limit *rule)
{
	return (rule->last_set + 1UL) * sizeof(struct bw_budget_set);
}

/* A limit that passes nothing and bans nobody need not tell sources apart. */
static bool has_one_budget(const struct limit *limit)
{
	return limit->per.sharers == PER_ALL || (!limit->rate.amount.count && !limit->ban);
}

static void place_tables(struct bw_limit *rule, const struct limit *limit, size_t *end)
{
	if (!has_one_budget(limit))
		rule->last_set = (1U << BW_BUDGET_SET_BITS) - 1;
	rule->sets_at = place(end, true, sets_bytes(rule));
	rule->ports_at = place(end, limit->ports.count, sizeof(struct bw_port_bits));
	rule->source_ports_at = place(end, limit->source_ports.count, sizeof(struct bw_port_bits));
	rule->ban_log_at = place(end, limit->ban, sizeof(struct bw_ban_log));
	rule->regulars_at = place(end, limit->regulars, REGULARS_BYTES);
}

size_t limiter_bytes(const struct vec *limits)
{
	size_t end = sizeof(struct limiter);
	const struct limit *limit;

	vec_for_each(limit, limits)
		place_tables(&(struct bw_limit){ 0 }, limit, &end);
	return roundup(end, BW_PAGE_BYTES);
}

bool limiter_is_for(const struct limiter *limiter, const struct vec *limits)
{
	const struct vec own = { limiter ? (void *)limiter->limit : NULL, limiter_count(limiter),
				 0 };

	return limits_equal(&own, limits);
}

/* Costs are rounded down, so that no source at the rate is charged more than it earns. */
static void set_costs(struct bw_limit *rule, const struct limit *limit, int64_t tick)
{
	const struct limit_amount *amount = &limit->rate.amount;
	const u128 period = (u128)limit->rate.seconds * BW_SECOND;
	int64_t whole = 0; /* what an empty budget owes */

	if (!amount->count) {
		rule->credit = INT64_MIN;
	} else if (amount->in_bits) {
		rule->byte_cost = (period * 8 << BW_BYTE_COST_BITS) / amount->count;
		whole = period * limit_burst(limit) / amount->count & ~BW_BUDGET_BANNED;
		rule->credit = MAX(whole - 1, 0) + TICKS_OF_GRACE * tick;
	} else {
		rule->packet_cost = period / amount->count & ~BW_BUDGET_BANNED;
		whole = rule->packet_cost * (int64_t)limit_burst(limit);
		rule->credit = whole - rule->packet_cost + TICKS_OF_GRACE * tick;
	}
	rule->calm = rule->credit / 2;
	/* A ban starts with an empty budget, which may take longer than the ban to fill. */
	rule->ban = (int64_t)limit->ban;
	rule->after_ban = MAX(whole - rule->ban, 0);
}

static void set_masks(struct bw_limit *rule, const struct limit *limit)
{
	const u128 ipv4 = ~prefix_host_bits(limit_prefix_length(limit, BW_IPV4), BW_IPV4);
	const u128 ipv6 = ~prefix_host_bits(limit_prefix_length(limit, BW_IPV6), BW_IPV6);

	if (has_one_budget(limit))
		return;
	rule->mask[BW_IPV4] = (uint64_t)ipv4;
	rule->mask[BW_IPV6] = ipv6 >> 64;
	rule->mask_past_64 = (uint64_t)ipv6;
	rule->by_destination = limit->per.sharers == PER_DESTINATION;
	rule->needs_flow = rule->mask_past_64 != 0;
}

static void set_ports(struct bw_port_bits *bits, const struct limit_ports *ports)
{
	for (const struct port_range *at = ports->range; at < ports->range + ports->count; at++)
		for (uint32_t port = at->first; port <= at->last; port++)
			bits->of[at->protocol == BW_UDP][port / 8] |= 1U << port % 8;
}

static void add_rule(struct limiter *limiter, const struct limit *limit, size_t *end)
{
	struct bw_limit *rule = &limiter->rules.limit[limiter->rules.count];

	sprintf(limiter->owner[limiter->rules.count], "limit-%.*s", LIMIT_NAME_MAX, limit->name);
	limiter->limit[limiter->rules.count++] = *limit;
	*rule = (struct bw_limit){ .regulars = (int64_t)limit->regulars,
				   .traffic = limit->traffic,
				   .sees = limit->ban ? BW_TRAFFIC_ALL : limit->traffic,
				   .only_inside = limit->bogons ? 0 : BW_OUTSIDE_PUBLIC_SPACE };
	limiter->rules.traffic |= rule->sees;
	rule->only_inside |= 1U << limit->zone;
	place_tables(rule, limit, end);
	set_costs(rule, limit, limiter->clock.tick);
	set_masks(rule, limit);
	set_ports(limiter_table(limiter, rule->ports_at), &limit->ports);
	set_ports(limiter_table(limiter, rule->source_ports_at), &limit->source_ports);
}

static bool same_settings(struct limit a, const struct limit *b)
{
	a.zone = b->zone;
	return !memcmp(&a, b, sizeof(a));
}

/* Debts are in the time of the old rate, so only the bans mean the same under a new one. */
static void keep_only_bans(struct limiter *limiter, const struct bw_limit *rule,
			   const struct bw_limit *old_rule)
{
	struct bw_budget_set *set = limiter_table(limiter, rule->sets_at);
	const int64_t now = limiter_now(limiter);

	for (uint32_t i = 0; i <= rule->last_set; i++, set++)
		for (__s64 *time = set->whole_at; time < set->whole_at + BW_BUDGET_WAYS; time++)
			*time = bw_limit_bans(old_rule, *time, now) ?
					*time - old_rule->after_ban + rule->after_ban :
					0;
}

/* Word by word, as programs are still writing to @from. */
static void copy_table(struct limiter *to, uint32_t to_offset, const struct limiter *from,
		       uint32_t from_offset, size_t bytes)
{
	const uint64_t *source = limiter_table(from, from_offset);
	uint64_t *target = limiter_table(to, to_offset);

	for (size_t i = 0; to_offset && from_offset && i < bytes / sizeof(*source); i++)
		target[i] = BW_RELAXED(source[i]);
}

static void inherit(struct limiter *limiter, uint32_t index, const struct limiter *old,
		    uint32_t was)
{
	const struct limit *limit = &limiter->limit[index], *old_limit = &old->limit[was];
	const struct bw_limit *old_rule = &old->rules.limit[was];
	struct bw_limit *rule = &limiter->rules.limit[index];
	const bool same = same_settings(*limit, old_limit);

	copy_table(limiter, rule->regulars_at, old, old_rule->regulars_at, REGULARS_BYTES);
	if (limit->count_only != old_limit->count_only)
		return;
	rule->counter = old_rule->counter;
	limiter->baseline[index] = old->baseline[was];
	if (!same && (!limit->ban || !old_limit->ban ||
		      memcmp(&limit->per, &old_limit->per, sizeof(limit->per)) != 0))
		return;
	copy_table(limiter, rule->sets_at, old, old_rule->sets_at, sets_bytes(rule));
	copy_table(limiter, rule->ban_log_at, old, old_rule->ban_log_at, sizeof(struct bw_ban_log));
	if (!same)
		keep_only_bans(limiter, rule, old_rule);
}

static bool has_counter(const struct limiter *limiter, uint32_t counter)
{
	for (uint32_t i = 0; i < limiter_count(limiter); i++)
		if (limiter->rules.limit[i].counter == counter)
			return true;
	return false;
}

/* The counter is one that neither new nor old limits use, as the old ones are still counting. */
static void give_counter(struct limiter *limiter, uint32_t index, const struct limiter_past *past)
{
	uint32_t counter = BW_COUNTER_LIMITS + limiter->limit[index].count_only;

	while (has_counter(limiter, counter) || has_counter(past->limiter, counter))
		counter += 2;
	limiter->rules.limit[index].counter = counter;
	if (past->counts)
		limiter->baseline[index] = past->counts[counter];
}

_Static_assert(BW_COUNTERS - BW_COUNTER_LIMITS == 4 * BW_LIMITS_MAX,
	       "the old and the new limits each need an even and an odd counter");

void limiter_start(struct limiter *limiter, const struct vec *limits, struct limiter_past past)
{
	const struct limiter *old = past.limiter;
	__u64 *secret = limiter->rules.secret;
	size_t end = sizeof(*limiter);
	const struct limit *limit;

	if (old) {
		limiter->clock = old->clock;
		memcpy(secret, old->rules.secret, sizeof(old->rules.secret));
	} else {
		limiter->clock.tick = past.tick;
		arc4random_buf(secret, sizeof(limiter->rules.secret));
		secret[0] |= 1;
		secret[1] |= 1;
	}
	for (unsigned int i = 0; i < LOCAL_BLOCKS; i++) {
		const struct entry block = local_block(i);

		for (uint32_t byte = block.src.first.word[0] >> 24;
		     byte <= block.src.last.word[0] >> 24; byte++)
			limiter->rules.may_be_local[block.family][byte] = true;
	}
	vec_for_each(limit, limits) {
		const uint32_t index = limiter->rules.count;

		add_rule(limiter, limit, &end);
		for (uint32_t was = 0; was < limiter_count(old); was++)
			if (!strcmp(old->limit[was].name, limit->name))
				inherit(limiter, index, old, was);
		if (!limiter->rules.limit[index].counter)
			give_counter(limiter, index, &past);
	}
}

struct limiter *limiter_in_memory(const struct vec *limits, const struct limiter *old)
{
	const size_t bytes = limiter_bytes(limits);
	struct limiter *limiter = memset(must(aligned_alloc(BW_PAGE_BYTES, bytes)), 0, bytes);

	limiter_start(limiter, limits, (struct limiter_past){ .limiter = old });
	return limiter;
}

int64_t limiter_kernel_tick(void)
{
	struct timespec tick;

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return tick.tv_nsec;
}

/* times() is the one call that gives the jiffies, in a unit of its own. */
int64_t limiter_now(const struct limiter *limiter)
{
	struct tms unused;

	if (!limiter->clock.tick)
		return limiter->clock.start;
	return limiter->clock.start + times(&unused) * ((int64_t)BW_SECOND / sysconf(_SC_CLK_TCK));
}

struct bw_count limiter_hits(const struct limiter *limiter, uint32_t index,
			     const struct bw_count *counts)
{
	const struct bw_count now = counts[limiter->rules.limit[index].counter];

	return (struct bw_count){ now.packets - limiter->baseline[index].packets,
				  now.bytes - limiter->baseline[index].bytes };
}

bool limiter_needs_flows(const struct limiter *limiter)
{
	for (uint32_t i = 0; i < limiter_count(limiter); i++)
		if (limiter->rules.limit[i].needs_flow)
			return true;
	return false;
}

uint32_t limiter_apply(struct limiter *limiter, const struct bw_filter *filter,
		       const struct bw_flow *flow, uint32_t bytes)
{
	struct bw_arrival arrival;
	uint32_t counter = 0;

	if (!limiter || !(bw_flow_traffic(flow) & limiter->rules.traffic) ||
	    bw_flow_is_unlimited(filter, flow, flow->family))
		return 0;
	arrival = bw_arrival_of(&limiter->rules, flow, flow->family, filter->zones_off);
	arrival.bytes = bytes;
	arrival.packets = 1;
	arrival.now = BW_RELAXED(limiter->clock.start) & ~BW_BUDGET_BANNED;
	for (uint32_t i = 0; i < limiter->rules.count && !bw_limit_drops(counter); i++)
		counter = bw_limit_worse(counter,
					 bw_limit_apply(&limiter->rules, &limiter->rules.limit[i],
							(char *)limiter, &arrival));
	return counter;
}
