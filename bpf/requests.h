/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The table of requests: the UDP and echo flows that went out to an address of an inbound list, and
 * whose replies may come in. Only the egress hook writes it, and it outlasts reloads.
 */
#pragma once

#include "filter/hash.h"

#define BW_PIN_REQUESTS BW_PIN_PREFIX "sent"

#define BW_REQUEST_SECONDS 180
#define BW_REQUEST_WAYS 4
#define BW_REQUEST_BUCKETS 16384

struct bw_request_bucket {
	__u64 hash[BW_REQUEST_WAYS];
	__u64 until[BW_REQUEST_WAYS];
};

/*
 * What a count-only list holds does come in, and so can make a server fill a table with its
 * answers. Hence those flows have buckets of their own, after the others.
 */
#define BW_REQUEST_COUNT_BUCKETS (BW_REQUEST_BUCKETS / 8)

struct bw_requests {
	__u64 secret[4]; /* odd */
	__u64 reserved[4];
	/* The low byte of each hash. A flood reads only these, which stay in cache. */
	__u8 tags[BW_REQUEST_BUCKETS + BW_REQUEST_COUNT_BUCKETS][BW_REQUEST_WAYS];
	struct bw_request_bucket buckets[BW_REQUEST_BUCKETS + BW_REQUEST_COUNT_BUCKETS];
};

BW_INLINE bool bw_flow_may_answer_request(const struct bw_flow *flow)
{
	return flow->flags & BW_FLOW_ECHO_REPLY ||
	       (flow->protocol == BW_UDP && flow->flags & BW_FLOW_PORTS);
}

/* Where the flow @reply, as it comes in, has its place. */
struct bw_request_place {
	__u64 index;
	__u64 hash;
};

BW_INLINE struct bw_request_place bw_request_place(const struct bw_requests *table,
						   const struct bw_flow *reply,
						   enum bw_family family, bool counts)
{
	const __u64 *secret = table->secret;
	__u64 hash, index;

	if (family == BW_IPV4)
		hash = reply->src.word[0] * secret[0] + reply->dst.word[0] * secret[1] +
		       bw_flow_service(reply) * secret[2];
	else
		hash = bw_key_flow(reply, BW_TUPLE6, secret[3]).hash;
	hash ^= hash >> 42;
	index = hash >> 8;
	BW_OPAQUE(index);
	if (BW_UNLIKELY(counts))
		index = BW_REQUEST_BUCKETS + index % BW_REQUEST_COUNT_BUCKETS;
	else
		index %= BW_REQUEST_BUCKETS;
	return (struct bw_request_place){ index, hash };
}

BW_INLINE bool bw_request_was_sent(const struct bw_requests *table, const struct bw_flow *reply,
				   enum bw_family family, bool counts)
{
	const struct bw_request_place place = bw_request_place(table, reply, family, counts);
	const struct bw_request_bucket *bucket = &table->buckets[place.index];
	const __u32 differences =
		*(const __u32 *)table->tags[place.index] ^ (__u8)place.hash * 0x01010101U;

	/* Only a byte that is zero borrows. */
	if (BW_LIKELY(!((differences - 0x01010101U) & ~differences & 0x80808080U)))
		return false;
	for (__u32 way = 0; way < BW_REQUEST_WAYS; way++)
		if (bucket->hash[way] == place.hash)
			return bw_now() < bucket->until[way];
	return false;
}

/* A new flow takes the place of the one that has been silent for longest. */
BW_INLINE void bw_request_note(struct bw_requests *table, const struct bw_flow *reply,
			       enum bw_family family, bool counts)
{
	const struct bw_request_place place = bw_request_place(table, reply, family, counts);
	struct bw_request_bucket *bucket = &table->buckets[place.index];
	__u64 chosen = 0, earliest = BW_FOREVER;

	for (__u32 way = 0; way < BW_REQUEST_WAYS && earliest; way++) {
		const __u64 until = bucket->hash[way] == place.hash ? 0 : bucket->until[way];

		if (until < earliest) {
			earliest = until;
			chosen = way;
		}
	}
	BW_OPAQUE(chosen);
	chosen %= BW_REQUEST_WAYS;
	bucket->until[chosen] = bw_now() + BW_REQUEST_SECONDS * BW_SECOND;
	bucket->hash[chosen] = place.hash;
	table->tags[place.index][chosen] = place.hash;
}
