/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The rows of the approximate filter, for a column of hashes. */
#pragma once

#include "steps.h"

/* bw_rows_hold() for each hash in @batch->wide[0]. It marks the keys that pass in their classes. */
BW_INLINE void bw_batch_rows(const struct bw_steps *steps, struct bw_batch *batch,
			     const struct bw_view *view)
{
	const struct bw_approx approx = bw_view_header(view)->approx;
	const union bw_line *rows = (const void *)bw_batch_array(
		batch, view, approx.line, 16ULL * approx.rows * approx.key_lines);
	const __u32 count = batch->count, length = bw_batch_length(batch);
	__u64 *hash = batch->wide[0];

	if (!rows)
		return;
	for (__u32 i = 0; i < length; i++) {
		batch->word[i] = bw_row_line(&approx, 0, hash[i]);
		hash[i] = bw_row_places(hash[i]);
	}
	bw_batch_read_ahead(batch);
	BW_UNROLL(4)
	for (size_t i = 0; i < count; i++)
		batch->found[i] = steps->holds(&approx, rows + batch->word[i], hash[i]);
	for (__u32 bank = 1; bank < approx.key_lines && bank < BW_APPROX_LINES_MAX; bank++) {
		const __u32 left = steps->pick(batch->found, count, batch->at);

		for (size_t i = 0; i < left; i++)
			__builtin_prefetch(rows + bw_row_line(&approx, bank, hash[batch->at[i]]));
		for (size_t i = 0; i < left; i++) {
			const size_t key = batch->at[i];
			const union bw_line *row = rows + bw_row_line(&approx, bank, hash[key]);

			hash[key] = bw_row_places(hash[key]);
			batch->found[key] = steps->holds(&approx, row, hash[key]);
		}
	}
	bw_batch_need_classes(batch);
	for (__u32 i = 0; i < length; i++) {
		const __u32 class = batch->class[i], marked = class ? BW_DOUBTFUL : BW_IN_ROWS;

		batch->class[i] = batch->found[i] ? marked : class;
	}
}
