// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/keys.h"

#include <sys/param.h>

#include "base/error.h"
#include "base/sort.h"
#include "image/pilots.h"

/* About 3% false positives. A filter that fits the first-level cache anyway gets more. */
#define BLOOM_BITS_PER_KEY 10
#define BLOOM_SMALL_WORDS 4096

static uint64_t bloom_words(uint64_t keys)
{
	return MAX(keys * BLOOM_BITS_PER_KEY / 32, MIN(keys, BLOOM_SMALL_WORDS));
}

static uint32_t class_of_both(struct classes *classes, uint32_t a, uint32_t b)
{
	return classes_union(classes, (uint32_t[]){ a, b }, 2);
}

/* These two sort, make one key of each set of duplicates, and add up the classes in @all. */

static void merge_hosts4(struct vec *keys, struct classes *classes, uint32_t *all)
{
	const struct host4_key *key;
	struct host4_key *last;

	sort_by_word(keys, sizeof(*key), offsetof(struct host4_key, addr));
	last = keys->items;
	vec_for_each(key, keys) {
		if (key->addr != last->addr)
			*++last = *key;
		else if (key->class != last->class)
			last->class = class_of_both(classes, last->class, key->class);
		*all |= last->class;
	}
	keys->count = last + 1 - (struct host4_key *)keys->items;
}

static bool rests_equal(const struct image *image, uint32_t index, uint64_t a, uint64_t b)
{
	const char *bytes = image->lines.items;

	if (index == BW_TUPLE6 || index == BW_PAIRS4 + BW_IPV6)
		return !memcmp(image_line(image, a), image_line(image, b),
			       2 * sizeof(struct bw_addr));
	if (index == BW_TEXT)
		return (uint16_t)a == (uint16_t)b &&
		       !memcmp(bytes + (a >> BW_TEXT_LENGTH_BITS),
			       bytes + (b >> BW_TEXT_LENGTH_BITS), (uint16_t)a);
	return a == b;
}

static int merge_wide(struct vec *keys, struct classes *classes, uint32_t *all,
		      const struct image *image, uint32_t index)
{
	const struct wide_key *key;
	struct wide_key *last;

	sort_by_word(keys, sizeof(*key), offsetof(struct wide_key, low));
	sort_by_word(keys, sizeof(*key), offsetof(struct wide_key, high));
	last = keys->items;
	vec_for_each(key, keys) {
		if (key->high != last->high || key->low != last->low)
			*++last = *key;
		else if (!rests_equal(image, index, key->rest, last->rest))
			return KEYS_RESEED;
		else if (key->class != last->class)
			last->class = class_of_both(classes, last->class, key->class);
		*all |= last->class;
	}
	keys->count = last + 1 - (struct wide_key *)keys->items;
	return 0;
}

static void write_hosts4(const struct vec *keys, struct image *image)
{
	if (image_header(image)->bloom.words <= PILOTS_MAX) {
		pilots_write(keys, image);
		return;
	}
	for (uint32_t attempt = 0;; attempt++) {
		const uint32_t line = image_alloc(image, hosts4_plan(image_header(image), attempt));

		image_header(image)->table[BW_HOST4].line = line;
		if (hosts4_fill(image_header(image), keys->items, image_line(image, line)))
			return;
		image->lines.count = line;
	}
}

static int write_wide(const struct vec *keys, struct image *image, uint32_t index, uint32_t attempt)
{
	struct bw_table table = image_header(image)->table[index];

	table.line = image_alloc(image, wide_plan(&table, attempt));
	image_header(image)->table[index] = table;
	return wide_fill(&table, keys->items, image_line(image, table.line)) ? 0 : KEYS_RESEED;
}

static int merge(struct vec *keys, struct classes *classes, struct image *image, uint32_t index,
		 struct error *error)
{
	uint32_t all_classes = 0;

	if (index == BW_HOST4)
		merge_hosts4(keys, classes, &all_classes);
	else if (merge_wide(keys, classes, &all_classes, image, index))
		return KEYS_RESEED;
	if (all_classes == CLASS_TOO_LARGE)
		return error_fail(
			error,
			"the lists give one host over %d different port rules; join ports into ranges such as 8000-8080",
			BW_RULES_MAX);
	image_header(image)->table[index] =
		(struct bw_table){ .class_bits = 32 - __builtin_clz(all_classes | 1),
				   .keys = keys->count };
	return 0;
}

static void fill_bloom(const struct keys *keys, const struct image *image)
{
	const struct bw_header header = *image_header(image);
	const struct host4_key *host;
	const struct wide_key *key;

	vec_for_each(host, &keys->table[BW_HOST4])
		bloom_add(&header.bloom, image->lines.items,
			  bw_host4_hash(&header.lanes, host->addr, 0));
	for (enum bw_kind kind = BW_HOST6; kind < BW_KINDS; kind++)
		vec_for_each(key, &keys->table[kind])
			bloom_add(&header.bloom, image->lines.items, key->high);
}

int keys_write(struct keys *keys, struct classes *classes, struct image *image, uint32_t attempt,
	       struct error *error)
{
	struct bw_bloom bloom;
	uint64_t count = 0;

	for (uint32_t index = 0; index < BW_TABLES; index++) {
		struct vec *own = &keys->table[index];
		const int result = own->count ? merge(own, classes, image, index, error) : 0;

		if (result)
			return result;
		count += index < BW_KINDS ? own->count : 0;
	}
	if (!count)
		return 0;
	bloom.words = bloom_words(count);
	bloom.line = image_alloc(image, lines_for(bloom.words * sizeof(uint32_t)));
	image_header(image)->bloom = bloom;
	for (uint32_t index = BW_HOST6; index < BW_TABLES; index++)
		if (keys->table[index].count &&
		    write_wide(&keys->table[index], image, index, attempt))
			return KEYS_RESEED;
	if (keys->table[BW_HOST4].count)
		write_hosts4(&keys->table[BW_HOST4], image);
	fill_bloom(keys, image);
	return 0;
}

uint64_t keys_bytes(enum bw_kind kind, uint64_t count)
{
	const uint64_t words = bloom_words(count);
	struct bw_header header = { 0 };
	uint64_t lines;

	header.table[kind] = (struct bw_table){ .class_bits = 1, .keys = MIN(count, UINT32_MAX) };
	if (kind != BW_HOST4)
		lines = wide_plan(&header.table[kind], 0);
	else
		lines = words <= PILOTS_MAX ? pilots_lines(count, words) : hosts4_plan(&header, 0);
	return BW_PAGE_BYTES + words * sizeof(uint32_t) + lines * BW_LINE_BYTES;
}

void keys_free(struct keys *keys)
{
	for (uint32_t index = 0; index < BW_TABLES; index++)
		vec_free(&keys->table[index]);
}
