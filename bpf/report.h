/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Counting each packet, and sampling drops for `monitor`. */
#pragma once

#include "maps.h"
#include "packet/parse.h"
#include "slots.h"

BW_INLINE __u32 bw_verdict_counter(struct bw_verdict verdict)
{
	const struct bw_header *header = &bw_constants.lists;
	__u64 list = verdict.list;

	if (verdict.outcome != BW_LISTED && verdict.outcome != BW_COUNTED)
		return verdict.outcome;
	BW_OPAQUE(list);
	return header->counter[list % (sizeof(header->counter) / sizeof(*header->counter))];
}

/* A watcher keeps extending its lease, so sampling stops by itself when the watcher is killed. */
BW_OUTLINE int bw_sample(struct bw_frame *frame, __u32 counter)
{
	const __u64 now = bw_now();
	struct bw_sample sample = { .time = now,
				    .ifindex = bw_frame_interface(frame),
				    .counter = counter };

	if (now > bw_state.sample_until) {
		bw_state.sample_until = 0;
	} else if (now >= bw_state.sample_next) {
		bw_state.sample_next = now + bw_state.sample_gap;
		bw_parse_thorough(frame, bw_constants.ethernet, &sample.flow);
		bpf_ringbuf_output(&bloomwall2_ring, &sample, sizeof(sample), 0);
	}
	return 0;
}

/* Returns the hook's action. */
BW_INLINE int bw_report(struct bw_frame *frame, __u32 counter, __u64 bytes)
{
	const __u32 key = counter;
	struct bw_count *count = bpf_map_lookup_elem(&bloomwall2_count, &key);

	if (BW_LIKELY(count)) {
		count->packets++;
		count->bytes += bytes;
	}
	if (!bw_counter_drops(counter))
		return BW_FRAME_PASS;
	if (BW_UNLIKELY(bw_state.sample_until))
		bw_sample(frame, counter);
	return BW_FRAME_DROP;
}
