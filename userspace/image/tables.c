// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/tables.h"

#include <stdlib.h>
#include <sys/param.h>

#define PREFETCH_AHEAD 16
#define EVICTIONS_MAX 2000

/* A small wide table gets up to this many lines to be a quarter full, so that few keys spill. */
#define ROOMY_LINES 4096

void salts_draw(struct bw_header *header)
{
	arc4random_buf(header->salt, sizeof(header->salt));
	for (size_t i = 0; i < sizeof(header->salt) / sizeof(*header->salt); i++)
		header->salt[i] |= 1;
}

void factors_draw(struct bw_lanes *lanes)
{
	arc4random_buf(lanes->factor, sizeof(lanes->factor));
	lanes->factor[0] |= 1;
	lanes->factor[1] |= 1;
}

/* From the third attempt on, which is rare, each makes the table an eighth larger. */
static uint64_t with_room(uint64_t buckets, uint32_t attempt)
{
	for (; attempt > 1; attempt--)
		buckets += buckets / 8 + 1;
	return buckets;
}

static struct bw_lanes lanes_of(uint32_t count, uint32_t class_bits)
{
	const uint32_t width = 64 / count, rest_bits = width - class_bits;
	struct bw_lanes lanes = { .rest_mask = (1U << rest_bits) - 1,
				  .class_mask = (1U << class_bits) - 1,
				  .class_shift = 32 - class_bits,
				  .count = count };

	for (uint32_t lane = 0; lane < count; lane++)
		lanes.ones |= 1ULL << lane * width;
	lanes.rests = lanes.ones * lanes.rest_mask;
	lanes.carries = lanes.ones << rest_bits;
	lanes.gather = lanes.ones << (64 - count * width);
	return lanes;
}

uint64_t hosts4_plan(struct bw_header *header, uint32_t attempt)
{
	/* A little below the fullest that a cuckoo table with this many lanes can get. */
	static const uint8_t percent_full[] = { [2] = 75, [3] = 87, [4] = 91 };
	struct bw_table *table = &header->table[BW_HOST4];
	uint64_t best = UINT64_MAX;

	for (uint32_t count = 2; count <= 4 && table->class_bits < 64 / count; count++) {
		const uint64_t full = table->keys * 100ULL / (2ULL * count * percent_full[count]);
		const uint64_t fewest = 1ULL << (32 - 64 / count + table->class_bits);
		const uint64_t buckets = MAX(with_room(full + 8, attempt), fewest);

		if (buckets < best) {
			best = buckets;
			header->lanes = lanes_of(count, table->class_bits);
		}
	}
	table->buckets = best;
	factors_draw(&header->lanes);
	return howmany(2 * best * sizeof(uint64_t), BW_LINE_BYTES);
}

struct cuckoo {
	struct bw_lanes lanes;
	uint64_t *words;
	uint32_t buckets;
	uint32_t width;
	uint32_t rest_bits;
	uint32_t inverse[2];
	uint8_t free_at[65]; /* by a word's bit length, the first bit of its first free lane */
	uint64_t random;
};

BW_INLINE uint64_t *cuckoo_word(const struct cuckoo *c, uint32_t addr, uint32_t half)
{
	return c->words + (size_t)half * c->buckets +
	       bw_scale(bw_host4_hash(&c->lanes, addr, half), c->buckets);
}

BW_INLINE uint64_t cuckoo_lane(const struct cuckoo *c, struct host4_key host, uint32_t half)
{
	return (uint64_t)host.class << c->rest_bits |
	       (bw_host4_hash(&c->lanes, host.addr, half) & c->lanes.rest_mask);
}

/* Lanes fill from the bottom and none in use is zero, so the smaller word is the emptier. */
BW_INLINE bool cuckoo_put(const struct cuckoo *c, struct host4_key host)
{
	uint64_t *const words[] = { cuckoo_word(c, host.addr, 0), cuckoo_word(c, host.addr, 1) };
	const uint32_t half = *words[1] < *words[0];
	const uint32_t at = c->free_at[64 - __builtin_clzll(*words[half] | 1)];

	if (at + c->width > 64)
		return false;
	*words[half] |= cuckoo_lane(c, host, half) << at;
	return true;
}

/* Puts @host in the place of a random one in its bucket of this half, and returns that one. */
static struct host4_key cuckoo_evict(struct cuckoo *c, struct host4_key host, uint32_t half)
{
	const uint32_t at = bw_scale(bw_mix(++c->random), c->lanes.count) * c->width;
	uint64_t *word = cuckoo_word(c, host.addr, half);
	const uint64_t lane = *word >> at & ((1ULL << c->width) - 1);
	const uint32_t start =
		bucket_start(word - c->words - (size_t)half * c->buckets, c->buckets);
	const uint32_t addr = (start + ((lane - start) & c->lanes.rest_mask)) * c->inverse[half];

	*word ^= (lane ^ cuckoo_lane(c, host, half)) << at;
	return (struct host4_key){ half ? __builtin_bswap32(addr) : addr, lane >> c->rest_bits };
}

bool hosts4_fill(const struct bw_header *header, const struct host4_key *hosts,
		 union bw_line *lines)
{
	const struct bw_table *table = &header->table[BW_HOST4];
	struct cuckoo c = {
		.lanes = header->lanes,
		.words = (uint64_t *)lines,
		.buckets = table->buckets,
		.width = 64 / header->lanes.count,
		.rest_bits = __builtin_ctzll(header->lanes.carries),
		.inverse = { odd_inverse(header->lanes.factor[0]),
			     odd_inverse(header->lanes.factor[1]) },
	};

	for (uint32_t bits = 2; bits <= 64; bits++)
		c.free_at[bits] = roundup(bits, c.width);
	for (size_t i = 0; i < table->keys; i++) {
		const uint32_t coming = hosts[MIN(i + PREFETCH_AHEAD, table->keys - 1)].addr;
		struct host4_key host = hosts[i];

		__builtin_prefetch(cuckoo_word(&c, coming, 0), 1);
		__builtin_prefetch(cuckoo_word(&c, coming, 1), 1);
		for (uint32_t evictions = 0; !cuckoo_put(&c, host); evictions++) {
			if (evictions == EVICTIONS_MAX)
				return false;
			host = cuckoo_evict(&c, host, (i + evictions) % 2);
		}
	}
	return true;
}

/* @fewest is what lets a slot do without the top bits: see filter/table.h. */
uint64_t wide_plan(struct bw_table *table, uint32_t attempt)
{
	const uint64_t fewest = (BW_WIDE_LINES + 1ULL) << (table->class_bits + 1);
	const uint64_t roomy = MIN(table->keys, ROOMY_LINES - 1) + 1;

	table->buckets = with_room(MAX(table->keys * 2ULL / 5, MAX(fewest, roomy)), attempt);
	return table->buckets + BW_WIDE_LINES - 1ULL;
}

/* Fills each line in turn with the keys whose home is there or earlier. */
bool wide_fill(const struct bw_table *table, const struct wide_key *keys, union bw_line *lines)
{
	size_t position = 0;

	for (uint64_t line = 0; line < table->buckets + BW_WIDE_LINES - 1ULL; line++) {
		const uint64_t empty = bucket_start(line + 1, table->buckets)
				       << 32 << table->class_bits;

		lines[line].wide =
			(struct bw_wide_bucket){ .slot = { empty, empty, empty, empty } };
	}
	for (const struct wide_key *key = keys; key < keys + table->keys; key++, position++) {
		const size_t home = bw_scale(key->high, table->buckets);
		struct bw_wide_bucket *bucket;

		position = MAX(position, home * BW_WIDE_SLOTS);
		if (position / BW_WIDE_SLOTS >= home + BW_WIDE_LINES)
			return false;
		bucket = &lines[position / BW_WIDE_SLOTS].wide;
		bucket->rest[position % BW_WIDE_SLOTS] = key->rest;
		bucket->slot[position % BW_WIDE_SLOTS] =
			((uint64_t)key->high << 32 | key->low) << table->class_bits | key->class;
	}
	return true;
}
