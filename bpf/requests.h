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
 * answers. Hence those flows have their own, smaller one.
 */
struct bw_requests {
	__u64 secret;
	__u64 reserved[7];
	struct bw_request_bucket dropping[BW_REQUEST_BUCKETS];
	struct bw_request_bucket counting[BW_REQUEST_BUCKETS / 8];
};

BW_INLINE bool bw_flow_may_answer_request(const struct bw_flow *flow)
{
	return flow->flags & BW_FLOW_ECHO_REPLY ||
	       (flow->protocol == BW_UDP && flow->flags & BW_FLOW_PORTS);
}

/* @reply is the flow as it comes in. */
BW_INLINE struct bw_request_bucket *bw_request_bucket(struct bw_requests *table,
						      const struct bw_flow *reply,
						      enum bw_family family, bool counts,
						      __u64 *hash)
{
	__u64 index;

	index = *hash =
		bw_key_flow(reply, family == BW_IPV4 ? BW_TUPLE4 : BW_TUPLE6, table->secret).hash;
	BW_OPAQUE(index);
	return counts ? &table->counting[index % (BW_REQUEST_BUCKETS / 8)] :
			&table->dropping[index % BW_REQUEST_BUCKETS];
}

BW_INLINE bool bw_request_was_sent(struct bw_requests *table, const struct bw_flow *reply,
				   enum bw_family family, bool counts)
{
	__u64 hash;
	const struct bw_request_bucket *bucket =
		bw_request_bucket(table, reply, family, counts, &hash);

	for (__u32 way = 0; way < BW_REQUEST_WAYS; way++)
		if (BW_UNLIKELY(bucket->hash[way] == hash))
			return bw_now() < bucket->until[way];
	return false;
}

/* A new flow takes the place of the one that has been silent for longest. */
BW_INLINE void bw_request_note(struct bw_requests *table, const struct bw_flow *reply,
			       enum bw_family family, bool counts)
{
	__u64 hash, chosen = 0, earliest = BW_FOREVER;
	struct bw_request_bucket *bucket = bw_request_bucket(table, reply, family, counts, &hash);

	for (__u32 way = 0; way < BW_REQUEST_WAYS && earliest; way++) {
		const __u64 until = bucket->hash[way] == hash ? 0 : bucket->until[way];

		if (until < earliest) {
			earliest = until;
			chosen = way;
		}
	}
	BW_OPAQUE(chosen);
	chosen %= BW_REQUEST_WAYS;
	bucket->until[chosen] = bw_now() + BW_REQUEST_SECONDS * BW_SECOND;
	bucket->hash[chosen] = hash;
}
