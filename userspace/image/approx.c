// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "image/approx.h"

#include "base/sort.h"
#include "image/scatter.h"

#define PREFETCH_AHEAD 16
#define RATE_TOLERANCE 1.03

void approx_alloc(struct image *image, struct bw_approx approx)
{
	approx.line = image_alloc(image, approx.lines);
	image_header(image)->approx = approx;
}

void approx_insert(struct image *image, enum bw_kind kind, uint64_t hash)
{
	const struct bw_approx approx = image_header(image)->approx;

	if (approx.scattered)
		scatter_add(&approx, image_line(image, approx.line), hash, kind);
	else
		bw_rows_add(&approx, image_line(image, approx.line), hash);
}

static void prefetch(const struct image *image, enum bw_kind kind, uint64_t hash)
{
	const struct bw_approx *approx = &image_header(image)->approx;
	const union bw_line *lines = image_line(image, approx->line);

	for (uint32_t n = 0; n < approx->key_lines; n++) {
		if (approx->scattered) {
			__builtin_prefetch(lines + bw_scatter_probe(approx, hash, kind, n).line, 1);
		} else {
			__builtin_prefetch(lines + bw_row_line(approx, n, hash), 1);
			hash = bw_row_places(hash);
		}
	}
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
		      struct image *image, struct error *error)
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
		struct bw_approx approx = approx_plan(count, &per_key);
		struct bw_view view;

		if (approx_check_plan(&approx, &per_key, error))
			return -1;
		approx.kinds = kinds;
		approx_alloc(image, approx);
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
