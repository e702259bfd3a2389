/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The classes of a batch of texts. */
#pragma once

#include "rows.h"

/* Puts the lengths in @batch->addr[2]. Returns as bw_text_check() does for the first bad text. */
BW_INLINE int bw_batch_check_texts(const struct bw_steps *steps, struct bw_batch *batch,
				   const struct bloomwall_text *texts)
{
	const __u32 count = batch->count;
	struct bloomwall_text worst = { 0 };

	bw_batch_transpose(steps, batch, (const char *)texts, sizeof(*texts));
	bw_batch_pad(batch, batch->addr[2]);
	for (__u32 i = 0; i < count; i++) {
		worst.length = batch->addr[2][i] > worst.length ? batch->addr[2][i] : worst.length;
		worst.reserved |= batch->addr[3][i];
	}
	for (__u32 i = 0; bw_text_check(&worst) && i < count; i++) {
		if (bw_text_check(&texts[i]))
			return bw_text_check(&texts[i]);
	}
	return bw_text_check(&worst);
}

/* bw_key_text() for all @texts, a word of each at a time. */
BW_INLINE void bw_batch_hash_texts(const struct bw_steps *steps, struct bw_batch *batch,
				   const struct bloomwall_text *texts, __u64 seed)
{
	const __u32 count = batch->count, length = bw_batch_length(batch);
	const __u32 *bytes = batch->addr[2];
	__u64 *hash = batch->wide[0], *last = batch->wide[1];
	__u32 longest = 0;

	memset(last + length - BW_WIDEST_VECTOR, 0, BW_WIDEST_VECTOR * sizeof(*last));
	BW_UNROLL(2)
	for (size_t i = 0; i < count; i++)
		last[i] = bw_text_last_word(bw_text_bytes(&texts[i]), texts[i].length);
	for (__u32 i = 0; i < length; i++) {
		hash[i] = bw_text_first(bytes[i], seed);
		longest = bytes[i] > longest ? bytes[i] : longest;
	}
	for (__u32 offset = 0; offset + BW_TEXT_STEP < longest; offset += BW_TEXT_STEP) {
		__u32 left;

		for (__u32 i = 0; i < length; i++)
			batch->word[i] = bytes[i] > offset + BW_TEXT_STEP;
		left = steps->pick(batch->word, count, batch->at);
		bw_batch_read_ahead(batch);
		BW_UNROLL(4)
		for (size_t i = 0; i < left; i++) {
			const size_t key = batch->at[i];

			hash[key] = bw_text_next(hash[key],
						 bw_text_word(bw_text_bytes(&texts[key]) + offset));
		}
	}
	for (__u32 i = 0; i < length; i++) {
		hash[i] = bw_fold(bw_text_next(hash[i], last[i]));
		batch->hash[i] = hash[i] >> 32;
	}
}

BW_INLINE void bw_batch_exact_texts(const struct bw_steps *steps, struct bw_batch *batch,
				    struct bw_view view, const struct bloomwall_text *texts)
{
	const struct bw_header *header = bw_view_header(&view);
	const __u64 *rest = batch->wide[1];
	__u32 picked;

	bw_batch_hash_texts(steps, batch, texts, header->seed);
	picked = bw_batch_sift(steps, batch, &view, &header->bloom, true);
	bw_batch_find_wide(steps, batch, picked, &view, BW_TEXT);
	bw_batch_need_classes(batch);
	BW_UNROLL(4)
	for (__u32 i = 0; i < picked; i++)
		__builtin_prefetch((const char *)view.base + (rest[i] >> BW_TEXT_LENGTH_BITS));
	for (__u32 i = 0; i < picked; i++) {
		const __u32 key = batch->at[i], length = texts[key].length;
		const char *stored =
			batch->found[i] ? bw_text_stored(&view, rest[i], length) : NULL;

		if (stored && steps->equal(stored, bw_text_bytes(&texts[key]), length))
			batch->class[key] = batch->found[i];
	}
}

/* For @texts that bw_batch_check_texts() has passed. */
BW_INLINE void bw_batch_texts(const struct bw_steps *steps, struct bw_batch *batch,
			      const struct bw_view *view, const struct bloomwall_text *texts)
{
	const struct bw_header *header = bw_view_header(view);
	const __u32 count = batch->count, length = bw_batch_length(batch);
	struct bw_text_secrets secrets;

	batch->has_classes = false;
	if (header && header->table[BW_TEXT].line)
		bw_batch_exact_texts(steps, batch, *view, texts);
	if (!header || !(header->approx.kinds & 1U << BW_TEXT))
		return;
	secrets = bw_text_secrets(header);
	for (size_t i = 0; i < count; i++) {
		const char *text = bw_text_bytes(&texts[i]);

		batch->wide[0][i] = bw_text_digest(&secrets, text, texts[i].length);
		/* The next chunk's texts are likely to follow this one's. */
		__builtin_prefetch(text + BW_AHEAD_BYTES_MIN);
	}
	for (size_t i = 0; i < length; i++)
		batch->wide[0][i] = bw_rows_hash(batch->wide[0][i], BW_TEXT, secrets.seed);
	bw_batch_rows(steps, batch, view);
}
