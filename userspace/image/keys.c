// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/keys.h"

#include <sys/param.h>

#include "base/message.h"
#include "base/sort.h"
#include "filter/bloom.h"
#include "filter/table.h"
#include "image/packed.h"

/* About 2.6% false positives. A filter that fits the first-level cache anyway gets more. */
#define BLOOM_BITS_PER_KEY 10
#define BLOOM_SMALL_WORDS 8192

/* The two kinds of table differ only in these. Both kinds of key start as a struct narrow_key. */
struct geometry {
	size_t key_bytes;
	uint32_t slots;
	uint32_t reach; /* the lines that a lookup reads at most */
	uint32_t keys_per_two_buckets;
};

static const struct geometry narrow = { sizeof(struct narrow_key), BW_NARROW_SLOTS, BW_NARROW_LINES,
					24 };
static const struct geometry wide = { sizeof(struct wide_key), BW_WIDE_SLOTS, BW_WIDE_LINES, 5 };

/* A small table gets up to this many lines to be a quarter full, so that few keys spill. */
#define ROOMY_LINES 1024

/* @fewest is what lets a slot do without the top bits: see filter/table.h. */
static uint64_t buckets_for(const struct geometry *geometry, uint64_t keys, uint32_t class_bits)
{
	const uint64_t fewest = (geometry->reach + 1ULL) << (class_bits + 1);
	const uint64_t roomy = MIN(keys * 4 / geometry->slots, ROOMY_LINES - 1) + 1;

	return MAX(keys * 2 / geometry->keys_per_two_buckets, MAX(fewest, roomy));
}

static uint64_t bloom_words(uint64_t keys)
{
	return MAX(keys * BLOOM_BITS_PER_KEY / 32, MIN(keys, BLOOM_SMALL_WORDS));
}

BW_INLINE struct narrow_key *key_at(const struct vec *keys, const struct geometry *geometry,
				    size_t index)
{
	return (void *)((char *)keys->items + index * geometry->key_bytes);
}

static bool wide_keys_equal(const struct image *image, uint32_t index, uint64_t a, uint64_t b)
{
	const char *bytes = image->lines.items;

	if (index == BW_TUPLE6 || index == BW_HIDDEN4 + BW_IPV6)
		return !memcmp(image_line(image, a), image_line(image, b),
			       2 * sizeof(struct bw_addr));
	if (index == BW_TEXT)
		return (uint16_t)a == (uint16_t)b &&
		       !memcmp(bytes + (a >> BW_TEXT_LENGTH_BITS),
			       bytes + (b >> BW_TEXT_LENGTH_BITS), (uint16_t)a);
	return a == b;
}

/* Sorts by hash, and makes one key of each set of duplicates. */
BW_INLINE int merge(struct vec *keys, const struct geometry *geometry, uint32_t index,
		    struct classes *classes, const struct image *image)
{
	size_t kept = 0;

	if (geometry == &wide)
		sort_by_word(keys, geometry->key_bytes, offsetof(struct wide_key, low));
	sort_by_word(keys, geometry->key_bytes, offsetof(struct narrow_key, hash));
	for (size_t i = 1; i < keys->count; i++) {
		struct narrow_key *last = key_at(keys, geometry, kept);
		const struct narrow_key *key = key_at(keys, geometry, i);
		const struct wide_key *wide_last = (const void *)last,
				      *wide_key = (const void *)key;

		if (key->hash != last->hash ||
		    (geometry == &wide && wide_key->low != wide_last->low)) {
			memmove(key_at(keys, geometry, ++kept), key, geometry->key_bytes);
			continue;
		}
		if (geometry == &wide &&
		    !wide_keys_equal(image, index, wide_key->rest, wide_last->rest))
			return KEYS_RESEED;
		last->class = classes_union(classes, (uint32_t[]){ last->class, key->class }, 2);
	}
	keys->count = kept + 1;
	return 0;
}

BW_INLINE void slot_set(union bw_line *lines, const struct geometry *geometry, size_t position,
			uint64_t hash, uint32_t class, uint32_t class_bits)
{
	union bw_line *line = lines + position / geometry->slots;

	if (geometry == &wide)
		line->wide.slot[position % BW_WIDE_SLOTS] = hash << class_bits | class;
	else
		line->narrow.slot[position % BW_NARROW_SLOTS] = hash >> 32 << class_bits | class;
}

/* Fills each line in turn with the keys whose home is there or earlier. False if one is too far. */
BW_INLINE bool place(const struct vec *keys, const struct geometry *geometry,
		     const struct bw_table *table, union bw_line *lines)
{
	const uint32_t line_count = table->buckets + geometry->reach - 1;
	size_t position = 0;

	for (uint64_t line = 0; line < line_count; line++) {
		const uint64_t next_bucket = howmany((line + 1) << 32, table->buckets) << 32;

		for (uint32_t slot = 0; slot < geometry->slots; slot++)
			slot_set(lines + line, geometry, slot, next_bucket, 0, table->class_bits);
	}
	for (size_t i = 0; i < keys->count; i++, position++) {
		const struct narrow_key *key = key_at(keys, geometry, i);
		const struct wide_key *wide_key = (const void *)key;
		const size_t home = bw_scale(key->hash, table->buckets);
		uint64_t hash = (uint64_t)key->hash << 32;

		position = MAX(position, home * geometry->slots);
		if (position / geometry->slots >= home + geometry->reach)
			return false;
		if (geometry == &wide) {
			hash |= wide_key->low;
			lines[position / BW_WIDE_SLOTS].wide.rest[position % BW_WIDE_SLOTS] =
				wide_key->rest;
		}
		slot_set(lines, geometry, position, hash, key->class, table->class_bits);
	}
	return true;
}

BW_INLINE int table_write(const struct vec *keys, const struct geometry *geometry,
			  struct image *image, uint32_t index)
{
	struct bw_table table = image_header(image)->table[index];
	uint32_t all_classes = 0;
	uint64_t buckets;

	for (size_t i = 0; i < keys->count; i++)
		all_classes |= key_at(keys, geometry, i)->class;
	if (all_classes == CLASS_TOO_LARGE)
		return fail(
			"the lists give one host over %d different port rules; join ports into ranges such as 8000-8080",
			BW_RULES_MAX);
	table.class_bits = 32 - __builtin_clz(all_classes | 1);
	buckets = buckets_for(geometry, keys->count, table.class_bits);
	for (;; buckets += buckets / 8) {
		table.line = image_alloc(image, buckets + geometry->reach - 1);
		table.buckets = buckets;
		if (place(keys, geometry, &table, image_line(image, table.line)))
			break;
		image->lines.count = table.line;
	}
	image_header(image)->table[index] = table;
	return 0;
}

static void bloom_write(const struct keys *keys, struct image *image)
{
	struct bw_bloom bloom;
	uint64_t count = 0;
	uint32_t *words;

	for (enum bw_kind kind = 0; kind < BW_KINDS; kind++)
		count += keys->table[kind].count;
	if (!count)
		return;
	bloom.words = bloom_words(count);
	bloom.line = image_alloc(image, lines_for(bloom.words * sizeof(*words)));
	words = (uint32_t *)image_line(image, bloom.line);
	for (enum bw_kind kind = 0; kind < BW_KINDS; kind++) {
		const struct geometry *geometry = kind == BW_HOST4 ? &narrow : &wide;

		for (size_t i = 0; i < keys->table[kind].count; i++) {
			const uint32_t hash = key_at(&keys->table[kind], geometry, i)->hash;

			words[bw_scale(hash, bloom.words)] |= bw_bloom_mask(hash);
		}
	}
	image_header(image)->bloom = bloom;
}

int keys_write(struct keys *keys, struct classes *classes, struct image *image)
{
	for (uint32_t index = 0; index < BW_TABLES; index++) {
		struct vec *own = &keys->table[index];

		if (own->count && (index == BW_HOST4 ? merge(own, &narrow, index, classes, image) :
						       merge(own, &wide, index, classes, image)))
			return KEYS_RESEED;
		image_header(image)->table[index].keys = own->count;
	}
	bloom_write(keys, image);
	packed_write(&keys->table[BW_HOST4], image);
	for (uint32_t index = 0; index < BW_TABLES; index++) {
		const struct vec *own = &keys->table[index];

		if (own->count && (index == BW_HOST4 ? table_write(own, &narrow, image, index) :
						       table_write(own, &wide, image, index)))
			return -1;
	}
	return 0;
}

uint64_t keys_bytes(enum bw_kind kind, uint64_t count)
{
	const struct geometry *geometry = kind == BW_HOST4 ? &narrow : &wide;
	const uint64_t packed = kind == BW_HOST4 ? packed_buckets(count) : 0;
	const uint64_t left = packed ? packed_misfits(count) : count;

	return (buckets_for(geometry, left, 1) + geometry->reach - 1) * BW_LINE_BYTES +
	       packed * sizeof(union bw_packed_bucket) + bloom_words(count) * sizeof(uint32_t);
}

void keys_free(struct keys *keys)
{
	for (uint32_t index = 0; index < BW_TABLES; index++)
		vec_free(&keys->table[index]);
}
