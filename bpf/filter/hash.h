/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Seeded hashes. Each mixer is a permutation, so a table can store the hash in place of the key. */
#pragma once

#include "layout.h"

#define BW_GOLDEN32 0x9e3779b1U
#define BW_GOLDEN64 0x9e3779b97f4a7c15ULL
#define BW_MIX32_FIRST 0x85ebca6bU
#define BW_MIX32_SECOND 0xc2b2ae35U
#define BW_MIX64_FIRST 0xff51afd7ed558ccdULL
#define BW_MIX64_SECOND 0xc4ceb9fe1a85ec53ULL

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
	__u32 x = (addr ^ (__u32)seed) * BW_MIX32_FIRST;

	x = (x ^ x >> 15) + (__u32)(seed >> 32);
	x *= BW_MIX32_SECOND;
	return x ^ x >> 16;
}

/* Its own inverse. */
BW_INLINE __u64 bw_fold(__u64 x)
{
	return x ^ x >> 32;
}

BW_INLINE __u64 bw_stir(__u64 x)
{
	x *= BW_MIX64_FIRST;
	return (x ^ x >> 29) * BW_MIX64_SECOND;
}

BW_INLINE __u64 bw_mix(__u64 x)
{
	return bw_fold(bw_stir(bw_fold(x)));
}

BW_INLINE struct bw_key bw_key_pair(__u64 rest, __u64 other, __u64 seed)
{
	return (struct bw_key){ bw_mix(bw_mix(rest ^ seed) ^ other), rest };
}

/* The protocol and ports of a tuple. A flow that hides its ports has the key of 0 for all three. */
BW_INLINE __u64 bw_flow_service(const struct bw_flow *flow)
{
	if (flow->flags & BW_FLOW_HIDES_PORTS)
		return 0;
	return (__u64)flow->protocol << 32 | (__u32)flow->dst_port << 16 | flow->src_port;
}

/* A hash that is well mixed whatever the keys, as a promised rate of false positives needs. */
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

/*
 * The exact tables make do with random multiplications that run side by side. Those are quicker,
 * and the builder draws others if they spread its keys badly.
 */
BW_INLINE __u32 bw_host4_hash(const struct bw_lanes *lanes, __u32 addr, __u32 half)
{
	return (half ? __builtin_bswap32(addr) : addr) * lanes->factor[half];
}

BW_INLINE struct bw_key bw_key_salted(const struct bw_header *header, __u64 rest, __u64 other)
{
	const __u64 *salt = header->salt;

	return (struct bw_key){ (rest >> 32) * salt[0] + (__u32)rest * salt[1] + other * salt[2],
				rest };
}

/* @kind is any but BW_TEXT. The top half of the hash picks the Bloom word and the bucket. */
BW_INLINE struct bw_key bw_key_exact(const struct bw_header *header, const struct bw_flow *flow,
				     enum bw_kind kind)
{
	const struct bw_addr *src = &flow->src;

	if (kind == BW_HOST4)
		return (struct bw_key){ (__u64)bw_host4_hash(&header->lanes, src->word[0], 0) << 32,
					0 };
	if (kind == BW_HOST6)
		return bw_key_salted(header, bw_addr_high(src), bw_addr_low(src));
	if (kind == BW_TUPLE4)
		return bw_key_salted(header, (__u64)src->word[0] << 32 | flow->dst.word[0],
				     bw_flow_service(flow));
	return bw_key_flow(flow, kind, header->seed);
}
