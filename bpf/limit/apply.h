/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Holding one packet against a policy's limits. The programs and `replay` both compile this. */
#pragma once

#include "filter/lookup.h"
#include "layout.h"
#include "traffic.h"

/* A packet that no list or ban has dropped. */
struct bw_arrival {
	const struct bw_flow *flow;
	__u64 bytes;
	__u64 packets; /* more than 1 if the kernel has merged some */
	__s64 now;
};

/* The top half of an address, with which a key starts. */
BW_INLINE __u64 bw_key_start(const struct bw_addr *addr, enum bw_family family)
{
	return family == BW_IPV4 ? BW_KEY_IPV4 | addr->word[0] : bw_addr_high(addr);
}

/* Up to 64 bits of an address are their own key. More are hashed with a secret. */
BW_INLINE __u64 bw_limit_key(const struct bw_limit_rules *rules, const struct bw_limit *limit,
			     const struct bw_flow *flow, enum bw_family family)
{
	const struct bw_addr *addr = limit->by_destination ? &flow->dst : &flow->src;
	const __u64 key = bw_key_start(addr, family) & limit->mask[family];

	if (family == BW_IPV4 || !limit->mask_past_64)
		return key;
	return bw_key_pair(key, bw_addr_low(addr) & limit->mask_past_64, rules->secret[0]).hash;
}

BW_INLINE struct bw_budget_set *bw_limit_set(const struct bw_limit_rules *rules,
					     const struct bw_limit *limit, char *limiter, __u64 key)
{
	const __u64 hash = bw_fold(key * rules->secret[0]) * rules->secret[1];

	return (struct bw_budget_set *)(limiter + limit->sets_at) +
	       (hash >> (64 - BW_BUDGET_SET_BITS) & limit->last_set);
}

BW_INLINE bool bw_port_bits_hold(const void *table, const struct bw_flow *flow, __u64 port)
{
	const struct bw_port_bits *bits = table;

	/* Of TCP's number and UDP's, only the second is odd. */
	return bits->of[flow->protocol % 2][port / 8] >> port % 8 & 1;
}

/* As with a list, a packet that hides its ports is taken to have those of the limit. */
BW_INLINE bool bw_limit_has_ports(const struct bw_limit *limit, const char *limiter,
				  const struct bw_flow *flow)
{
	if (!limit->ports_at && !limit->source_ports_at)
		return true;
	if (!(flow->flags & BW_FLOW_PORTS))
		return flow->flags & BW_FLOW_HIDES_PORTS;
	if (limit->ports_at && !bw_port_bits_hold(limiter + limit->ports_at, flow, flow->dst_port))
		return false;
	return !limit->source_ports_at ||
	       bw_port_bits_hold(limiter + limit->source_ports_at, flow, flow->src_port);
}

BW_INLINE __s64 bw_limit_cost(const struct bw_limit *limit, const struct bw_arrival *arrival)
{
	if (limit->byte_cost)
		return arrival->bytes * limit->byte_cost >> BW_BYTE_COST_BITS & ~BW_BUDGET_BANNED;
	return arrival->packets * limit->packet_cost;
}

/* @seen is the way's time when it held @key. If that has changed, the next packet tries again. */
BW_INLINE void bw_limit_ban(const struct bw_limit *limit, char *limiter, __s64 *whole_at,
			    __s64 seen, struct bw_ban_record ban)
{
	struct bw_ban_log *log = (struct bw_ban_log *)(limiter + limit->ban_log_at);

	if (__sync_bool_compare_and_swap(whole_at, seen,
					 ban.until + limit->after_ban + BW_BUDGET_BANNED))
		log->record[__sync_fetch_and_add(&log->made, 1) % BW_BAN_LOG_RECORDS] = ban;
}

/* Times are calm while half of the budget is left. */
BW_INLINE bool bw_limit_meets_regular(const struct bw_limit_rules *rules,
				      const struct bw_limit *limit, char *limiter, __u64 source,
				      __s64 now, __s64 debt)
{
	struct bw_regulars_bucket *buckets = (void *)(limiter + limit->regulars_at);
	const __u64 hash = bw_mix(source ^ rules->secret[1]);

	return bw_regulars_meet(buckets + (hash >> (64 - BW_REGULARS_BUCKET_BITS)), hash, now,
				limit->regulars, debt * 2 <= limit->credit);
}

/* Whether the packet is over the limit or under its ban. It is charged if it is neither. */
BW_INLINE bool bw_limit_stops(const struct bw_limit_rules *rules, const struct bw_limit *limit,
			      char *limiter, const struct bw_arrival *arrival, bool counts,
			      enum bw_family family)
{
	const __u64 key = bw_limit_key(rules, limit, arrival->flow, family);
	struct bw_budget_set *set = bw_limit_set(rules, limit, limiter, key);
	const __s64 now = arrival->now, cost = bw_limit_cost(limit, arrival);
	__u64 way = bw_budget_way(set, key);
	__s64 whole_at = now;

	if (BW_SHARED(set->key[way]) == key)
		whole_at = BW_SHARED(set->whole_at[way]);
	else if (counts)
		way = bw_budget_take(set, key, now, cost);
	if (limit->ban && whole_at & BW_BUDGET_BANNED) {
		if (bw_limit_bans(limit, whole_at, now))
			return true;
		__sync_val_compare_and_swap(&set->whole_at[way], whole_at,
					    whole_at - BW_BUDGET_BANNED);
		whole_at -= BW_BUDGET_BANNED;
	}
	if (!counts)
		return false;
	if (limit->regulars &&
	    bw_limit_meets_regular(rules, limit, limiter, bw_key_start(&arrival->flow->src, family),
				   now, whole_at - now))
		return false;
	if (limit->credit >= 0 && whole_at - now <= limit->credit) {
		bw_budget_charge(set, way, key, now, whole_at - now, cost);
		return false;
	}
	if (limit->ban)
		bw_limit_ban(limit, limiter, &set->whole_at[way], whole_at,
			     (struct bw_ban_record){ key, now + limit->ban });
	return true;
}

/* Whether no limit applies to @flow: it is essential, or from an allowed or a spared source. */
BW_INLINE bool bw_flow_is_unlimited(const struct bw_filter *filter, const struct bw_flow *flow,
				    enum bw_family family)
{
	const struct bw_view *lists = &filter->slot[BW_SLOT_LISTS];
	struct bw_evidence evidence = { .found = 0 };

	if (bw_flow_is_essential(flow))
		return true;
	if (!bw_view_is_empty(&filter->slot[BW_SLOT_LIVE]))
		bw_gather_live(&filter->slot[BW_SLOT_LIVE], flow, family, &evidence);
	return evidence.found & BW_FOUND_LIVE_ALLOW ||
	       (!bw_view_is_empty(lists) && bw_allowance_find(lists, flow, family));
}

/* Whether @limit could apply on the interface of @filter, to a source that is @local or not. */
BW_INLINE bool bw_limit_reaches(const struct bw_limit *limit, __u32 zones_off, bool local)
{
	return (!local || limit->bogons) &&
	       !(limit->zone && bw_zone_is_off(limit->zone, zones_off));
}

/*
 * Returns the counter of the first limit that drops the packet, or else of the first that would if
 * it did not only count, or else 0. @traffic is bw_flow_traffic().
 */
BW_INLINE __u32 bw_limits_apply(const struct bw_limit_rules *rules, char *limiter, __u32 zones_off,
				const struct bw_arrival *arrival, __u32 traffic,
				enum bw_family family)
{
	const bool local = bw_addr_is_local(&arrival->flow->src, family);
	__u32 counted = 0;

	for (__u64 i = 0; i < rules->count; i++) {
		const struct bw_limit *limit = &rules->limit[i];
		bool counts;

		if (!bw_limit_reaches(limit, zones_off, local))
			continue;
		counts = traffic & limit->traffic &&
			 bw_limit_has_ports(limit, limiter, arrival->flow);
		if ((!counts && !limit->ban) ||
		    !bw_limit_stops(rules, limit, limiter, arrival, counts, family))
			continue;
		if (limit->counter % 2 == 0)
			return limit->counter;
		counted = counted ?: limit->counter;
	}
	return counted;
}
