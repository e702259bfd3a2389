/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Noting and finding flows in the table of requests.h. Each is given as its replies come in. */
#pragma once

#include "hook.h"

#define BW_REQUEST_CHECK_MASK ((1ULL << BW_REQUEST_CHECK_BITS) - 1)

/* BW_IPV6 serves for a flow of either @family. @salt tells apart flows that are otherwise the same.
 */
BW_INLINE __u64 bw_request_hash(const struct bw_flow *flow, enum bw_family family, __u64 salt)
{
	const __u64 *secret = bw_own_requests()->secret;
	const __u64 service =
		(__u64)flow->protocol << 32 | (__u32)flow->dst_port << 16 | flow->src_port;
	__u64 sum = salt + service * secret[0];

	for (__u32 i = 0; i < (family == BW_IPV4 ? 1 : 4); i++)
		sum += flow->src.word[i] * secret[1 + i] + flow->dst.word[i] * secret[5 + i];
	return (sum ^ sum >> 32) * secret[9];
}

BW_INLINE __u64 bw_request_bucket(__u64 hash, enum bw_request_kind kind)
{
	__u64 top = hash >> 50;

	BW_OPAQUE(top);
	if (BW_LIKELY(kind == BW_REQUEST_INBOUND))
		return top % BW_REQUEST_BUCKETS;
	top = top % BW_REQUEST_SIDE_BUCKETS + BW_REQUEST_BUCKETS;
	return kind == BW_REQUEST_COUNTED ? top : top + BW_REQUEST_SIDE_BUCKETS;
}

BW_INLINE __u64 bw_request_check(__u64 hash)
{
	return hash >> (50 - BW_REQUEST_CHECK_BITS) & BW_REQUEST_CHECK_MASK;
}

/* The two bits of its bucket's summary that a check, or the way that holds it, sets. */
BW_INLINE __u32 bw_request_bits(__u64 check)
{
	return 1U << (check >> 31) % 32 | 1U << (check >> 26) % 32;
}

/* It starts late enough that second 0, which an empty way has, is long past. */
BW_INLINE __u64 bw_request_second(void)
{
	return bw_own_time() / BW_SECOND + 2 * BW_REQUEST_TCP_SECONDS;
}

/* The way that holds @hash and has sent within @seconds, or -1. */
BW_OUTLINE int bw_request_search(__u64 hash, __u32 kind, __u32 seconds)
{
	const __u64 *ways;

	if (!bw_has_requests())
		return -1;
	ways = bw_own_requests()->way[bw_request_bucket(hash, kind)];
	for (__u64 i = 0; i < BW_REQUEST_WAYS; i++) {
		const __u64 way = BW_ACQUIRE(ways[i]);

		if ((way & BW_REQUEST_CHECK_MASK) == bw_request_check(hash))
			return bw_request_second() <= (way >> BW_REQUEST_CHECK_BITS) + seconds ?
				       (int)i :
				       -1;
	}
	return -1;
}

/* The same, with no call for most flows that are not there. */
BW_INLINE int bw_request_find(__u64 hash, enum bw_request_kind kind, __u32 seconds)
{
	const __u32 bits = bw_request_bits(bw_request_check(hash));

	if (BW_LIKELY((bw_own_requests()->summary[bw_request_bucket(hash, kind)] & bits) != bits))
		return -1;
	return bw_request_search(hash, kind, seconds);
}

/* All ones if @a < @b. With a branch, the verifier would follow each choice of ways. */
BW_INLINE __u64 bw_mask_if_less(__u64 a, __u64 b)
{
	__s64 mask = (__s64)(a - b);

	BW_OPAQUE(mask);
	mask >>= 63;
	BW_OPAQUE(mask);
	return mask;
}

/* The way that holds @check, or else the one that has been silent for longest. */
BW_INLINE __u64 bw_request_choose(const __u64 *ways, __u64 check)
{
	__u64 oldest = ~0ULL >> 1;

	for (__u64 i = 0; i < BW_REQUEST_WAYS; i++) {
		const __u64 way = BW_ACQUIRE(ways[i]);
		const __u64 rank = (way >> BW_REQUEST_CHECK_BITS) * BW_REQUEST_WAYS + i;

		if ((way & BW_REQUEST_CHECK_MASK) == check)
			return i;
		oldest += (rank - oldest) & bw_mask_if_less(rank, oldest);
	}
	return oldest;
}

/* Makes the summary of the bucket of @hash anew, without the flows that have ended by @now. */
BW_OUTLINE int bw_request_summarise(__u64 hash, __u32 kind, __u64 now)
{
	const __u64 seconds =
		kind == BW_REQUEST_EXEMPT ? BW_REQUEST_TCP_SECONDS : BW_REQUEST_SECONDS;
	const __u64 bucket = bw_request_bucket(hash, kind);
	struct bw_requests *table = bw_own_requests();
	__u32 summary = 0;

	if (!bw_has_requests())
		return 0;
	for (__u64 i = 0; i < BW_REQUEST_WAYS; i++) {
		const __u64 way = BW_ACQUIRE(table->way[bucket][i]);

		summary |= bw_request_bits(way) &
			   ~bw_mask_if_less((way >> BW_REQUEST_CHECK_BITS) + seconds, now);
	}
	table->summary[bucket] = summary;
	return 0;
}

/* Notes that the flow has just sent. Only BW_REQUEST_EXEMPT keeps @zones. */
BW_OUTLINE int bw_request_note(__u64 hash, __u32 kind, __u32 zones)
{
	const __u64 bucket = bw_request_bucket(hash, kind), check = bw_request_check(hash);
	struct bw_requests *table = bw_own_requests();
	__u64 chosen, now, noted, *ways;

	if (!bw_has_requests())
		return 0;
	ways = table->way[bucket];
	chosen = bw_request_choose(ways, check);
	BW_OPAQUE(chosen);
	chosen %= BW_REQUEST_WAYS;
	now = bw_request_second();
	noted = now << BW_REQUEST_CHECK_BITS | check;
	if (kind == BW_REQUEST_EXEMPT)
		table->zones[bucket % BW_REQUEST_SIDE_BUCKETS][chosen] = zones;
	if (ways[chosen] == noted && !(bw_request_bits(check) & ~table->summary[bucket]))
		return 0;
	ways[chosen] = noted;
	return bw_request_summarise(hash, kind, now);
}
