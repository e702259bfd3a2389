/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Holding one packet against a policy's limits. The programs and `replay` both compile this. */
#pragma once

#include "filter/lookup.h"
#include "layout.h"
#include "traffic.h"

/*
 * A packet that no list or ban has dropped, and no allowance spares. It is plain numbers, so that a
 * lean shape can keep it in registers.
 */
struct bw_arrival {
	__u64 source; /* bw_key_start() */
	__s64 now;
	__u32 bytes;
	__u32 packets; /* more than 1 if the kernel has merged some */
	__u32 family;
	__u32 traffic; /* enum bw_traffic */
	__u32 flags;   /* enum bw_flow_flags */
	__u32 ports;   /* the source's in the top half */
	__u32 outside; /* the zones that its interface is outside of, and BW_OUTSIDE_PUBLIC_SPACE */

	/* A lean shape leaves these out, and takes no limit that @needs_flow. */
	__u64 source_rest;
	__u64 destination;
	__u64 destination_rest;
};

/* The top half of an address. No IPv6 one gives the same as an IPv4 one. */
BW_INLINE __u64 bw_key_start(const struct bw_addr *addr, enum bw_family family)
{
	if (family == BW_IPV4)
		return BW_KEY_IPV4 | addr->word[0];
	return BW_UNLIKELY(addr->word[0] == ~0U) ? BW_KEY_IPV4 - 1 : bw_addr_high(addr);
}

/* For struct bw_arrival. */
BW_INLINE __u32 bw_source_outside(const struct bw_limit_rules *rules, const struct bw_addr *source,
				  enum bw_family family)
{
	__u64 first_byte = source->word[0] >> 24;

	BW_OPAQUE(first_byte);
	if (BW_LIKELY(!rules->may_be_local[family][first_byte % 256]))
		return 0;
	return bw_addr_is_local(source, family) ? BW_OUTSIDE_PUBLIC_SPACE : 0;
}

/* All of it but its size and its time. */
BW_INLINE struct bw_arrival bw_arrival_of(const struct bw_limit_rules *rules,
					  const struct bw_flow *flow, enum bw_family family,
					  __u32 zones_off)
{
	return (struct bw_arrival){
		.source = bw_key_start(&flow->src, family),
		.traffic = bw_flow_traffic(flow),
		.flags = flow->flags,
		.ports = (__u32)flow->src_port << 16 | flow->dst_port,
		.outside = zones_off | bw_source_outside(rules, &flow->src, family),
		.family = family,
		.source_rest = bw_addr_low(&flow->src),
		.destination = bw_key_start(&flow->dst, family),
		.destination_rest = bw_addr_low(&flow->dst),
	};
}

/* Up to 64 bits of a source are their own key. Other keys are hashed with a secret. */
BW_INLINE __u64 bw_limit_key(const struct bw_limit_rules *rules, const struct bw_limit *limit,
			     const struct bw_arrival *arrival)
{
	const __u64 start = arrival->source & limit->mask[arrival->family % BW_FAMILIES];

	if (!BW_HAS(FLOWS) || !limit->needs_flow)
		return start;
	if (limit->by_destination)
		return bw_key_pair(arrival->destination, arrival->destination_rest,
				   rules->secret[0])
			.hash;
	return bw_key_pair(start, arrival->source_rest & limit->mask_past_64, rules->secret[0])
		.hash;
}

BW_INLINE struct bw_budget_set *bw_limit_set(const struct bw_limit_rules *rules,
					     const struct bw_limit *limit, char *limiter, __u64 key)
{
	const __u64 hash = bw_fold(key * rules->secret[0]) * rules->secret[1];
	void *set = limiter + limit->sets_at +
		    (hash >> (64 - BW_BUDGET_SET_BITS) & limit->last_set) *
			    sizeof(struct bw_budget_set);

	BW_OPAQUE(set);
	return set;
}

/* Takes the low 16 bits of @port. Linux 6.1 needs to see the bounds of an index being set. */
BW_INLINE bool bw_port_bits_hold(const void *table, const struct bw_arrival *arrival, __u64 port)
{
	const struct bw_port_bits *bits = table;
	__u64 traffic = arrival->traffic;

	BW_OPAQUE(traffic);
	BW_OPAQUE(port);
	return bits->of[traffic / BW_TRAFFIC_UDP % 2][port / 8 % sizeof(*bits->of)] >> port % 8 & 1;
}

/* As with a list, a packet that hides its ports is taken to have those of the limit. */
BW_INLINE bool bw_limit_counts(const struct bw_limit *limit, const char *limiter,
			       const struct bw_arrival *arrival)
{
	if (!(arrival->traffic & limit->traffic))
		return false;
	if (!limit->ports_at && !limit->source_ports_at)
		return true;
	if (!(arrival->flags & BW_FLOW_PORTS))
		return arrival->flags & BW_FLOW_HIDES_PORTS;
	if (limit->ports_at &&
	    !bw_port_bits_hold(limiter + limit->ports_at, arrival, arrival->ports))
		return false;
	return !limit->source_ports_at ||
	       bw_port_bits_hold(limiter + limit->source_ports_at, arrival, arrival->ports >> 16);
}

BW_INLINE __s64 bw_limit_cost(const struct bw_limit *limit, const struct bw_arrival *arrival)
{
	if (limit->byte_cost)
		return (__u64)arrival->bytes * limit->byte_cost >> BW_BYTE_COST_BITS &
		       ~BW_BUDGET_BANNED;
	return arrival->packets * limit->packet_cost;
}

/* Whether @key is under a ban. It is asked about the packets that the limit does not count. */
BW_INLINE bool bw_limit_has_banned(const struct bw_limit *limit, const struct bw_budget_set *set,
				   __u64 key, __s64 now)
{
	const __s64 *at = set->whole_at;
	__u64 way;

	if (BW_LIKELY(!((at[0] | at[1] | at[2] | at[3]) & BW_BUDGET_BANNED)))
		return false;
	way = bw_budget_way(set, key);
	return BW_SHARED(set->key[way]) == key && bw_limit_bans(limit, BW_SHARED(at[way]), now);
}

/* @seen is the way's time when it held the key. If that has changed, the next packet tries again.
 */
BW_INLINE void bw_limit_ban(const struct bw_limit *limit, char *limiter, __s64 *whole_at,
			    __s64 seen, struct bw_ban_record ban)
{
	struct bw_ban_log *log = (struct bw_ban_log *)(limiter + limit->ban_log_at);

	if (__sync_bool_compare_and_swap(whole_at, seen,
					 ban.until + limit->after_ban + BW_BUDGET_BANNED))
		log->record[__sync_fetch_and_add(&log->made, 1) % BW_BAN_LOG_RECORDS] = ban;
}

BW_INLINE bool bw_limit_meets_regular(const struct bw_limit_rules *rules,
				      const struct bw_limit *limit, char *limiter,
				      const struct bw_arrival *arrival, bool calm)
{
	struct bw_regulars_bucket *buckets = (void *)(limiter + limit->regulars_at);
	const __u64 hash = bw_mix(arrival->source ^ rules->secret[1]);

	return bw_regulars_meet(buckets + (hash >> (64 - BW_REGULARS_BUCKET_BITS)), hash,
				arrival->now, limit->regulars, calm);
}

/* Whether a packet that the limit counts is over it or under its ban. If not, it is charged. */
BW_INLINE bool bw_limit_stops(const struct bw_limit_rules *rules, const struct bw_limit *limit,
			      char *limiter, struct bw_budget_set *set, __u64 key,
			      const struct bw_arrival *arrival)
{
	const __s64 now = arrival->now;
	__u64 way = bw_budget_way(set, key);
	__s64 debt = 0;

	if (BW_LIKELY(BW_SHARED(set->key[way]) == key))
		debt = BW_SHARED(set->whole_at[way]) - now;
	else
		way = bw_budget_take(set, key, now, bw_limit_cost(limit, arrival));
	if (limit->ban && debt & BW_BUDGET_BANNED) {
		if (bw_limit_bans(limit, now + debt, now))
			return true;
		debt -= BW_BUDGET_BANNED;
		__sync_val_compare_and_swap(&set->whole_at[way], now + debt + BW_BUDGET_BANNED,
					    now + debt);
	}
	if (limit->regulars &&
	    bw_limit_meets_regular(rules, limit, limiter, arrival, debt <= limit->calm))
		return false;
	if (debt > limit->credit) {
		if (limit->ban)
			bw_limit_ban(limit, limiter, &set->whole_at[way], now + debt,
				     (struct bw_ban_record){ key, now + limit->ban });
		return true;
	}
	if (debt <= limit->calm)
		bw_budget_charge(set, way, now, debt, bw_limit_cost(limit, arrival));
	else
		bw_budget_charge_atomically(set, way, key, bw_limit_cost(limit, arrival));
	return false;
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

/* The counter of @limit if it drops the packet, or would if it did not only count; else 0. */
BW_INLINE __u32 bw_limit_apply(const struct bw_limit_rules *rules, const struct bw_limit *limit,
			       char *limiter, const struct bw_arrival *arrival)
{
	struct bw_budget_set *set;
	bool counts, stops;
	__u64 key;

	if (BW_UNLIKELY(arrival->outside & limit->only_inside))
		return 0;
	counts = bw_limit_counts(limit, limiter, arrival);
	if (!counts && !limit->ban)
		return 0;
	key = bw_limit_key(rules, limit, arrival);
	set = bw_limit_set(rules, limit, limiter, key);
	if (counts)
		stops = bw_limit_stops(rules, limit, limiter, set, key, arrival);
	else
		stops = bw_limit_has_banned(limit, set, key, arrival->now);
	return stops ? limit->counter : 0;
}

/* Whether a limit's counter, or 0, says that the packet is dropped. No later limit sees it then. */
BW_INLINE bool bw_limit_drops(__u32 counter)
{
	return counter && counter % 2 == 0;
}

/* A packet counts against the limit that drops it, or else against the first that would. */
BW_INLINE __u32 bw_limit_worse(__u32 earlier, __u32 later)
{
	return !earlier || bw_limit_drops(later) ? later : earlier;
}
