/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Seeded hashes. Each mixer is a permutation, so a table can store the hash in place of the key. */
#pragma once

#include "layout.h"

#define BW_GOLDEN32 0x9e3779b1U
#define BW_GOLDEN64 0x9e3779b97f4a7c15ULL

/* @rest tells apart the keys of up to 16 bytes that share @hash. */
struct bw_key {
	__u64 hash;
	__u64 rest;
};

/* Spreads a hash over 0 to @range - 1, keeping the order. */
BW_INLINE __u32 bw_scale(__u32 hash, __u32 range)
{
	return (__u64)hash * range >> 32;
}

BW_INLINE __u32 bw_hash_ipv4(__u32 addr, __u64 seed)
{
	__u32 x = (addr ^ (__u32)seed) * 0x85ebca6bU;

	x = (x ^ x >> 15) + (__u32)(seed >> 32);
	x *= 0xc2b2ae35U;
	return x ^ x >> 16;
}

BW_INLINE __u64 bw_mix(__u64 x)
{
	x = (x ^ x >> 32) * 0xff51afd7ed558ccdULL;
	x = (x ^ x >> 29) * 0xc4ceb9fe1a85ec53ULL;
	return x ^ x >> 32;
}

BW_INLINE struct bw_key bw_key_pair(__u64 rest, __u64 other, __u64 seed)
{
	return (struct bw_key){ bw_mix(bw_mix(rest ^ seed) ^ other), rest };
}

/* The protocol and ports of a tuple. A flow that hides its ports has the key of 0 for all three. */
BW_INLINE __u64 bw_flow_service(const struct bw_flow *flow)
{
	if (flow->flags & BW_FLOW_HIDDEN)
		return 0;
	return (__u64)flow->protocol << 32 | (__u32)flow->dst_port << 16 | flow->src_port;
}

/* @kind is any but BW_TEXT. The top half of the hash picks the Bloom word and the bucket. */
BW_INLINE struct bw_key bw_key_flow(const struct bw_flow *flow, enum bw_kind kind, __u64 seed)
{
	const struct bw_addr *src = &flow->src, *dst = &flow->dst;

	if (kind == BW_HOST4)
		return (struct bw_key){ (__u64)bw_hash_ipv4(src->word[0], seed) << 32, 0 };
	if (kind == BW_TUPLE4)
		return bw_key_pair((__u64)src->word[0] << 32 | dst->word[0], bw_flow_service(flow),
				   seed);
	if (kind == BW_TUPLE6) {
		seed = bw_key_pair(bw_addr_high(dst), bw_addr_low(dst), seed).hash;
		seed = bw_mix(seed ^ bw_flow_service(flow));
	}
	return bw_key_pair(bw_addr_high(src), bw_addr_low(src), seed);
}

#ifndef __bpf__
BW_INLINE struct bw_key bw_key_text(const void *text, __u32 length, __u64 seed)
{
	__u64 hash = bw_mix(seed + length), word;
	const char *bytes = text;

	for (; length > sizeof(word); bytes += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = bw_mix(hash ^ word);
	}
	word = 0;
	memcpy(&word, bytes, length);
	return (struct bw_key){ bw_mix(hash ^ word), 0 };
}
#endif
