/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Counting each packet, and sampling for `monitor` and `top`. */
#pragma once

#include "maps.h"
#include "packet/parse.h"
#include "slots.h"

/*
 * Packets are sampled at random. Each BW_THINNING_BYTES that wait in a ring halve the chance, and
 * double the weight of a sample. So no rate of packets overflows the ring, and the weights add up
 * to a fair estimate of the packets.
 */
#define BW_THINNING_BYTES (BW_SAMPLES_BYTES / 32)

/* A watcher keeps extending its lease, so sampling stops by itself when the watcher is killed. */
BW_OUTLINE int bw_sample_for(struct bw_frame *frame, __u32 counter, __u64 bytes, __u64 watcher)
{
	struct bw_sample sample = { .ifindex = bw_own_interface(frame),
				    .counter = counter,
				    .bytes = bytes,
				    .leaving = bw_is_egress() };
	const __u32 key = watcher;
	void *ring = bpf_map_lookup_elem(&bloomwall3_taps, &key);

	if (!ring || watcher >= BW_WATCHERS)
		return 0;
	sample.weight = 1U << bpf_ringbuf_query(ring, BPF_RB_AVAIL_DATA) / BW_THINNING_BYTES % 32;
	if (bpf_get_prandom_u32() & (sample.weight - 1))
		return 0;
	sample.time = bw_now();
	if (bw_lease_tick(sample.time) > bw_state.watcher_lease[watcher]) {
		bw_state.watcher_fates[watcher] = 0;
		return 0;
	}
	bw_parse_thorough(frame, bw_constants.ethernet, &sample.flow);
	bpf_ringbuf_output(ring, &sample, sizeof(sample), BPF_RB_NO_WAKEUP);
	return 0;
}

BW_OUTLINE int bw_sample(struct bw_frame *frame, __u32 counter, __u64 bytes, __u32 fates)
{
	for (__u64 watcher = 0; watcher < BW_WATCHERS; watcher++)
		if (bw_state.watcher_fates[watcher] & fates)
			bw_sample_for(frame, counter, bytes, watcher);
	return 0;
}

BW_INLINE void bw_count(struct bw_frame *frame, __u32 counter, __u64 bytes, enum bw_fate fates)
{
	const __u32 key = counter;
	struct bw_count *count = bpf_map_lookup_elem(&bloomwall3_count, &key);

	if (BW_LIKELY(count)) {
		count->packets++;
		count->bytes += bytes;
	}
	if (BW_UNLIKELY(bw_state.watched_fates & fates * 0x01010101U))
		bw_sample(frame, counter, bytes, fates);
}

BW_INLINE __u32 bw_list_counter(__u64 list)
{
	const struct bw_header *header = bw_constants.lists;

	BW_OPAQUE(list);
	return header->counter[list % (sizeof(header->counter) / sizeof(*header->counter))];
}

/* These two return the hook's action. Of the packets that leave, only those on a list are counted.
 */

BW_INLINE int bw_report(struct bw_frame *frame, struct bw_verdict verdict, __u64 bytes)
{
	if (bw_outcome_drops(verdict.outcome)) {
		bw_count(frame,
			 verdict.outcome == BW_LISTED ? bw_list_counter(verdict.list) :
							verdict.outcome,
			 bytes, BW_FATE_DROPPED);
		return BW_FRAME_DROP;
	}
	if (BW_HAS(MODES) && BW_UNLIKELY(verdict.outcome == BW_COUNTED))
		bw_count(frame, bw_list_counter(verdict.list), bytes,
			 BW_FATE_PASSED | BW_FATE_COUNTED);
	else if (!bw_is_egress())
		bw_count(frame, verdict.outcome, bytes, BW_FATE_PASSED);
	return BW_FRAME_PASS;
}

BW_INLINE int bw_report_unjudged(struct bw_frame *frame, enum bw_parse parsed, __u64 bytes)
{
	if (!bw_is_egress())
		bw_count(frame, parsed == BW_PARSE_NOT_IP ? BW_COUNTER_NOT_IP : BW_COUNTER_CUT_OFF,
			 bytes, 0);
	return BW_FRAME_PASS;
}
