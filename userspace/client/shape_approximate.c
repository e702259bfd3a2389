// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The shape for a filter that is all rows, and none of whose keys an allowance holds. */
#define BW_SHAPE BW_FEATURE_APPROXIMATE
#include "keys/answer.h"

/* With no branch on the result, so that the next call can start before this one's row has come. */
BW_INLINE struct bloomwall_answer answer_of_rows(const struct bw_view *view, __u64 hash,
						 enum bw_kind kind)
{
	const struct bw_approx *approx = &bw_view_header(view)->approx;
	const __u32 maybe = bw_answer_word((struct bw_evidence){ .found = BW_FOUND_APPROXIMATE });
	const __u32 word = BW_LIKELY(approx->kinds & 1U << kind) ?
				   maybe * bw_rows_hold(view, approx, hash) :
				   0;
	struct bloomwall_answer answer;

	memcpy(&answer, &word, sizeof(answer));
	return answer;
}

BW_INLINE struct bloomwall_answer answer_flow(const struct bw_filter *filter,
					      const struct bw_flow *flow)
{
	const struct bw_view *view = &filter->slot[BW_SLOT_LISTS];
	const enum bw_kind kind = BW_HOST4 + flow->family;

	if (flow->protocol || bw_view_is_empty(view))
		return bw_answer(bw_lookup(filter, flow));
	return answer_of_rows(view, bw_rows_hash_flow(bw_view_header(view), flow, kind), kind);
}

BW_INLINE struct bloomwall_answer answer_text(const struct bw_filter *filter, const void *text,
					      __u32 length)
{
	const struct bw_view *view = &filter->slot[BW_SLOT_LISTS];

	if (bw_view_is_empty(view))
		return bw_answer(bw_lookup_text(filter, text, length));
	return answer_of_rows(view, bw_rows_hash_text(bw_view_header(view), text, length), BW_TEXT);
}

#define SHAPE_ANSWERS
#define SHAPE_NAME bw_shape_approximate
#define SHAPE_TARGET BW_LEAN_TARGET
#include "client/shaped.h"
