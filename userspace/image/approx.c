// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/approx.h"

#include "base/sort.h"
#include "filter/bloom.h"

#define PREFETCH_AHEAD 16
#define RATE_TOLERANCE 1.03

void approx_alloc(struct image *image, struct bw_approx shape)
{
	shape.line = image_alloc(image, shape.blocks);
	image_header(image)->approx = shape;
}

void approx_insert(struct image *image, enum bw_kind kind, uint64_t hash)
{
	const struct bw_approx approx = image_header(image)->approx;

	for (uint32_t n = 0; n < approx.key_blocks; n++) {
		struct bw_probe probe = bw_approx_probe(&approx, hash, kind, n);
		union bw_line *line = image_line(image, approx.line + probe.block);

		while (probe.bits--) {
			const uint32_t bit = bw_probe_next(&probe.state, approx.block_bits);

			line->word[bit / 32] |= 1U << bit % 32;
		}
	}
}

static void prefetch(const struct image *image, enum bw_kind kind, uint64_t hash)
{
	const struct bw_approx *approx = &image_header(image)->approx;

	for (uint32_t n = 0; n < approx->key_blocks; n++)
		__builtin_prefetch(
			image_line(image,
				   approx->line + bw_approx_probe(approx, hash, kind, n).block),
			1);
}

static void keep_distinct(struct vec *hashes)
{
	uint64_t *hash;
	size_t kept = 0;

	sort_by_word(hashes, sizeof(*hash), 0);
	sort_by_word(hashes, sizeof(*hash), sizeof(uint32_t));
	hash = hashes->items;
	for (size_t i = 0; i < hashes->count; i++)
		if (!kept || hash[i] != hash[kept - 1])
			hash[kept++] = hash[i];
	hashes->count = kept;
}

static void insert_all(const struct approx_keys *keys, struct image *image)
{
	for (enum bw_kind kind = 0; kind < BW_KINDS; kind++) {
		const uint64_t *hash = keys->kind[kind].items;
		const size_t count = keys->kind[kind].count;

		for (size_t i = 0; i < count; i++) {
			if (i + PREFETCH_AHEAD < count)
				prefetch(image, kind, hash[i + PREFETCH_AHEAD]);
			approx_insert(image, kind, hash[i]);
		}
	}
}

int approx_keys_write(struct approx_keys *keys, const struct approx_request *request,
		      struct image *image)
{
	struct approx_request per_key = *request;
	uint64_t count = 0;
	uint32_t kinds = 0;
	double promised;

	for (enum bw_kind kind = 0; kind < BW_KINDS; kind++) {
		keep_distinct(&keys->kind[kind]);
		count += keys->kind[kind].count;
		kinds |= (keys->kind[kind].count > 0) << kind;
	}
	if (!count)
		return 0;
	per_key.rate /= approx_keys_per_packet(kinds);
	promised = per_key.rate * RATE_TOLERANCE;

	/*
	 * A small filter can come out fuller than its model by chance. Aim lower until it
	 * is not.
	 */
	for (;; per_key.rate /= RATE_TOLERANCE) {
		struct bw_approx shape = approx_shape(count, &per_key);
		struct bw_view view;

		if (approx_check_shape(&shape, &per_key))
			return -1;
		shape.kinds = kinds;
		approx_alloc(image, shape);
		insert_all(keys, image);
		view = image_view(image);
		if (request->bits || approx_fill(&view).rate <= promised)
			return 0;
		image->lines.count = image_header(image)->approx.line;
	}
}

void approx_keys_free(struct approx_keys *keys)
{
	for (enum bw_kind kind = 0; kind < BW_KINDS; kind++)
		vec_free(&keys->kind[kind]);
}
