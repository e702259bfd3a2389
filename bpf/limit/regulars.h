/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The regulars of a limit: an ageing Bloom filter of the sources of calm times.
 *
 * A source has one bucket, and one bit in each word of the bucket's two sieves. A sieve has a young
 * and an old half, holds what either half does, and ages by turning the young one into the old.
 *
 * @known turns by the clock. It takes a newcomer only while it is less than half full, and keeps
 * the other half for sources that come back. @waiting has the newcomers that found no room, and
 * turns when it fills. So a stream of forged sources neither fills a sieve nor pushes out a
 * regular.
 *
 * A race between processors can lose a bit, which the source's next calm packet sets again.
 */
#pragma once

#include "budget.h"

#define BW_REGULARS_BUCKET_BITS 14
#define BW_SIEVE_WORDS 7

/* The bits in a word after about 14 and 30 sources. A full sieve holds 0.1% of all others too. */
#define BW_SIEVE_HALF_FULL 13
#define BW_SIEVE_FULL 24

struct bw_sieve {
	__u64 young[BW_SIEVE_WORDS];
	__u64 old[BW_SIEVE_WORDS];
};

struct bw_regulars_bucket {
	__s64 turn_at;
	struct bw_sieve known;
	struct bw_sieve waiting;
} __attribute__((__aligned__(256)));

/* Each 6 bits of @hash name a bit of one word. */
BW_INLINE bool bw_sieve_holds(const struct bw_sieve *sieve, __u64 hash)
{
	__u64 all = 1;

	/* Otherwise clang keeps every shift of it on the stack, for the next sieve. */
	__asm__ volatile("" : "+r"(hash));
	BW_UNROLL(BW_SIEVE_WORDS)
	for (__u64 i = 0; i < BW_SIEVE_WORDS; i++, hash >>= 6) {
		const __u64 young = BW_SHARED(sieve->young[i]);

		all &= (young | BW_SHARED(sieve->old[i])) >> hash % 64;
	}
	return all;
}

/* It writes only what it must, so that processors can share the lines of their regulars. */
BW_INLINE void bw_sieve_add(struct bw_sieve *sieve, __u64 hash)
{
	for (__u64 i = 0; i < BW_SIEVE_WORDS; i++, hash >>= 6)
		if (!(BW_SHARED(sieve->young[i]) >> hash % 64 & 1))
			BW_SHARED(sieve->young[i]) |= 1ULL << hash % 64;
}

BW_INLINE void bw_sieve_turn(struct bw_sieve *sieve)
{
	for (__u64 i = 0; i < BW_SIEVE_WORDS; i++) {
		BW_SHARED(sieve->old[i]) = sieve->young[i];
		BW_SHARED(sieve->young[i]) = 0;
	}
}

/* A source stays for one to two times @period after its last packet. */
BW_INLINE void bw_regulars_age(struct bw_regulars_bucket *bucket, __s64 now, __s64 period)
{
	const __s64 due = BW_SHARED(bucket->turn_at);
	const bool twice = now - due >= period;

	if (BW_LIKELY(now < due) ||
	    !__sync_bool_compare_and_swap(&bucket->turn_at, due, (twice ? now : due) + period))
		return;
	bw_sieve_turn(&bucket->known);
	if (twice)
		bw_sieve_turn(&bucket->known);
}

/* Notes a packet, and returns whether its source is a regular. Only @calm times make new ones. */
BW_OUTLINE int bw_regulars_meet(struct bw_regulars_bucket *bucket, __u64 hash, __s64 now,
				__s64 period, int calm)
{
	bool returns;

	if (!bucket)
		return false;
	bw_regulars_age(bucket, now, period);
	if (bw_sieve_holds(&bucket->known, hash)) {
		bw_sieve_add(&bucket->known, hash);
		return true;
	}
	returns = bw_sieve_holds(&bucket->waiting, hash);
	if (!returns && !calm)
		return false;
	if (__builtin_popcountll(bucket->known.young[0] | bucket->known.old[0]) <
	    (returns ? BW_SIEVE_FULL : BW_SIEVE_HALF_FULL)) {
		bw_sieve_add(&bucket->known, hash);
	} else if (calm) {
		if (__builtin_popcountll(bucket->waiting.young[0]) >= BW_SIEVE_HALF_FULL)
			bw_sieve_turn(&bucket->waiting);
		bw_sieve_add(&bucket->waiting, hash);
	}
	return returns;
}
