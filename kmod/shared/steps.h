/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The loops of a batch of IPv4 addresses, in plain C. The library also has them in vector
 * instructions. Each takes up to BW_CHUNK keys, and reads only what its caller has bounded.
 */
#pragma once

#include "shared/answer.h"

#define BW_CHUNK 512
/* A step may write this many elements past its count. */
#define BW_CHUNK_SLACK 16

struct bw_keys4 {
	const __be32 *addr;
	__u32 count;
};

struct bw_sieve {
	const __u32 *words;
	__u32 count;
	__u64 seed;
};

/* A step that takes @at writes there the positions that it picked, and returns how many. */
struct bw_steps {
	/* Picks the keys whose Bloom bits are all set. */
	__u32 (*sift)(struct bw_sieve sieve, struct bw_keys4 keys, __u32 *at);
	/* Reads each key's reference in a tree's directory, and picks those that are nodes. */
	__u32 (*enter)(const __u32 *directory, __u32 shift, struct bw_keys4 keys, __u32 *ref,
		       __u32 *at);
	/* Takes the @count picked keys down one level, and picks those that are not done. */
	__u32 (*descend)(struct bw_view view, const __be32 *addr, __u32 *ref, __u32 *at,
			 __u32 count);
};

/* Picks from position @first on, so that a vector loop can leave its remainder to this one. */
BW_INLINE __u32 bw_sift_from(__u32 first, struct bw_sieve sieve, struct bw_keys4 keys, __u32 *at)
{
	__u32 picked = 0;

	for (__u32 i = first; i < keys.count; i++) {
		const __u32 hash = bw_hash_ipv4(__be32_to_cpu(keys.addr[i]), sieve.seed);

		at[picked] = i;
		picked += bw_bloom_word_holds(sieve.words[bw_scale(hash, sieve.count)], hash);
	}
	return picked;
}

BW_INLINE __u32 bw_enter_from(__u32 first, const __u32 *directory, __u32 shift,
			      struct bw_keys4 keys, __u32 *ref, __u32 *at)
{
	__u32 picked = 0;

	for (__u32 i = first; i < keys.count; i++) {
		const __u32 root = directory[__be32_to_cpu(keys.addr[i]) >> shift];

		ref[i] = root;
		at[picked] = i;
		picked += bw_ref_is_node(root);
	}
	return picked;
}

BW_INLINE __u32 bw_descend_with(__u32 (*child)(const struct bw_node *node, __u32 value),
				struct bw_view view, const __be32 *addr, __u32 *ref, __u32 *at,
				__u32 count)
{
	__u32 picked = 0;

	for (__u32 i = 0; i < count; i++) {
		const __u32 key = at[i];
		const union bw_line *line = bw_view_line(&view, bw_ref_line(ref[key]));
		const __u32 next = line ? child(&line->node, __be32_to_cpu(addr[key])) : 0;

		ref[key] = next;
		at[picked] = key;
		picked += bw_ref_is_node(next);
	}
	return picked;
}

static inline __u32 bw_plain_sift(struct bw_sieve sieve, struct bw_keys4 keys, __u32 *at)
{
	return bw_sift_from(0, sieve, keys, at);
}

static inline __u32 bw_plain_enter(const __u32 *directory, __u32 shift, struct bw_keys4 keys,
				   __u32 *ref, __u32 *at)
{
	return bw_enter_from(0, directory, shift, keys, ref, at);
}

static inline __u32 bw_plain_descend(struct bw_view view, const __be32 *addr, __u32 *ref, __u32 *at,
				     __u32 count)
{
	return bw_descend_with(bw_node_descend, view, addr, ref, at, count);
}

static const struct bw_steps bw_plain_steps = { bw_plain_sift, bw_plain_enter, bw_plain_descend };
