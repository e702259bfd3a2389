/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Counting each packet, and sampling drops for `monitor`. */
#pragma once

#include "maps.h"
#include "packet/parse.h"

BW_INLINE __u32 bw_list_counter(const struct bw_view *view, __u64 list)
{
	const struct bw_header *header = bw_view_header(view);

	BW_OPAQUE(list);
	return header->counter[list % (sizeof(header->counter) / sizeof(*header->counter))];
}

/* Returns how many packets this CPU has counted there. */
BW_INLINE __u64 bw_count(__u32 counter, __u64 bytes)
{
	struct bw_count *count = bpf_map_lookup_elem(&bloomwall1_count, &counter);

	if (!count)
		return 0;
	count->bytes += bytes;
	return ++count->packets;
}

/* A watcher keeps extending its lease, so sampling stops by itself when the watcher is killed. */
BW_OUTLINE int bw_sample(struct xdp_md *ctx, int ethernet, __u32 counter)
{
	struct bw_state *state = bw_state();
	const __u64 now = bw_now();
	struct bw_sample sample = { .time = now,
				    .ifindex = ctx->ingress_ifindex,
				    .counter = counter };

	if (!state)
		return 0;
	if (now > state->sample_until) {
		state->sample_until = 0;
	} else if (now >= state->sample_next) {
		state->sample_next = now + state->sample_gap;
		bw_parse_thorough(ctx, ethernet, &sample.flow);
		bpf_ringbuf_output(&bloomwall1_ring, &sample, sizeof(sample), 0);
	}
	return 0;
}
