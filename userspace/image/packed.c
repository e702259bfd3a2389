// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/packed.h"

#include <math.h>
#include <sys/param.h>

#include "image/keys.h"

#define HOSTS_MIN 250000
#define HOSTS_PER_TWO_BUCKETS 13
/* Hosts of another class cost a second lookup, so at most one in this many may have one. */
#define HOSTS_PER_OTHER 8

uint64_t packed_buckets(uint64_t hosts)
{
	return hosts < HOSTS_MIN ? 0 :
				   MAX(hosts * 2 / HOSTS_PER_TWO_BUCKETS, BW_PACKED_BUCKETS_MIN);
}

/* A bucket's hosts follow the Poisson law. Slot n is taken if there are more than n. */
uint64_t packed_misfits(uint64_t hosts)
{
	const double buckets = (double)packed_buckets(hosts);
	const double mean = (double)hosts / buckets;
	double exactly = exp(-mean), more = 1, taken = 0;

	for (uint32_t n = 0; n < BW_PACKED_SLOTS; n++) {
		more -= exactly;
		taken += more;
		exactly *= mean / (n + 1);
	}
	return hosts - (uint64_t)(taken * buckets);
}

/* The class of most keys, if most have the same: the Boyer-Moore vote. */
static uint32_t leading_class(const struct vec *keys)
{
	const struct narrow_key *key;
	uint32_t class = 0;
	size_t lead = 0;

	vec_for_each(key, keys) {
		if (!lead)
			class = key->class;
		lead += key->class == class ? 1 : -1;
	}
	return class;
}

static void fill(union bw_packed_bucket *buckets, const struct bw_packed *packed, struct vec *keys)
{
	struct narrow_key *const first = keys->items, *const end = first + keys->count;
	const struct narrow_key *key = first + 1;
	struct narrow_key *left = first + 1;

	for (uint64_t i = 0; i < packed->buckets; i++) {
		const uint64_t next_bucket = howmany((i + 1) << 32, packed->buckets);
		uint32_t used = 0;

		for (uint32_t slot = 0; slot < BW_PACKED_SLOTS; slot++)
			buckets[i].slot[slot] = next_bucket;
		for (; key < end && key->hash < next_bucket; key++) {
			if (key->class == packed->class && used < BW_PACKED_SLOTS)
				buckets[i].slot[used++] = key->hash;
			else
				*left++ = *key;
		}
	}
	keys->count = left - first;
}

void packed_write(struct vec *keys, struct image *image)
{
	struct bw_packed packed = { .class = leading_class(keys) };
	const struct narrow_key *key;
	size_t hosts = 0;

	vec_for_each(key, keys)
		hosts += key->class == packed.class;
	packed.buckets = packed_buckets(hosts);
	if (!packed.buckets || packed.class == CLASS_TOO_LARGE ||
	    (keys->count - hosts) * HOSTS_PER_OTHER > keys->count)
		return;
	packed.line =
		image_alloc(image, lines_for(packed.buckets * sizeof(union bw_packed_bucket)));
	fill((void *)image_line(image, packed.line), &packed, keys);
	image_header(image)->packed = packed;
}
