/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A limit's table of budgets. A budget is one number: the time at which it will be whole again.
 * What lies between that time and now is its debt, and each packet that passes adds its cost.
 *
 * A key has one set of four ways. A way holds the whole key, so nobody is charged for another's
 * packets. A key with no way has a whole budget, so losing a way can only let packets through.
 *
 * Processors share the table and take no lock. Times and costs are even numbers of nanoseconds.
 */
#pragma once

#include "filter/platform.h"

#define BW_BUDGET_WAYS 4
#define BW_BUDGET_SET_BITS 14

/* Added to a way's time when a ban is its debt. */
#define BW_BUDGET_BANNED 1

struct bw_budget_set {
	__u64 key[BW_BUDGET_WAYS];
	__s64 whole_at[BW_BUDGET_WAYS];
};

/* One access, in its order, to a word that other processors use. */
#define BW_SHARED(word) (*(volatile __typeof__(word) *)&(word))

/* 1 or 0. Here and below, a branch would be mispredicted for every other packet. */
BW_INLINE __u64 bw_keys_differ(__u64 a, __u64 b)
{
	__u64 difference = a ^ b, negated = -difference;

	BW_OPAQUE(negated);
	return (difference | negated) >> 63;
}

/* The first way that holds @key, or else the last way. */
BW_INLINE __u64 bw_budget_way(const struct bw_budget_set *set, __u64 key)
{
	const __u64 past_first = bw_keys_differ(set->key[0], key);
	const __u64 past_second = past_first & bw_keys_differ(set->key[1], key);

	return past_first + past_second + (past_second & bw_keys_differ(set->key[2], key));
}

BW_INLINE __s64 bw_earlier(__s64 a, __s64 b)
{
	__s64 if_less = (a - b) >> 63;

	BW_OPAQUE(if_less);
	return b + ((a - b) & if_less);
}

/*
 * Gives @key a whole budget in the way that owes least, and returns that way.
 *
 * The last way counts as owing nothing until it owes more than one packet. So forged sources take
 * turns in that one, and a source in another way stays for as long as it is in debt. Otherwise a
 * quick flood would push a slow offender out between any two of its packets.
 */
BW_INLINE __u64 bw_budget_take(struct bw_budget_set *set, __u64 key, __s64 now, __s64 cost)
{
	const __s64 *at = set->whole_at;
	__s64 last = at[3];
	__u64 way;

	if (BW_LIKELY(last - now <= cost))
		last = now;
	way = bw_earlier(bw_earlier(at[0] * 4, at[1] * 4 + 1),
			 bw_earlier(at[2] * 4 + 2, last * 4 + 3));
	BW_OPAQUE(way);
	way %= BW_BUDGET_WAYS;
	/* In this order, no processor sees the new key with the old one's debt. */
	BW_SHARED(set->whole_at[way]) = now;
	BW_SHARED(set->key[way]) = key;
	return way;
}

/*
 * @debt is what the way was seen to owe, and is negative if it has been whole for a while. Of two
 * processors that do this at once only one is paid, so it is for budgets that are far from empty.
 */
BW_INLINE void bw_budget_charge(struct bw_budget_set *set, __u64 way, __s64 now, __s64 debt,
				__s64 cost)
{
	BW_SHARED(set->whole_at[way]) = now + debt - bw_earlier(debt, 0) + cost;
}

BW_INLINE void bw_budget_charge_atomically(struct bw_budget_set *set, __u64 way, __u64 key,
					   __s64 cost)
{
	__sync_fetch_and_add(&set->whole_at[way], cost);
	/* Another processor has just given the way to a newcomer, who does not pay for this. */
	if (BW_UNLIKELY(BW_SHARED(set->key[way]) != key))
		__sync_fetch_and_add(&set->whole_at[way], -cost);
}
