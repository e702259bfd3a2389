/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The maps. Each is pinned under its name, by the loader or by iproute2, whichever comes first. */
#pragma once

#include "counters.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct bw_state));
	__uint(pinning, LIBBPF_PIN_BY_NAME);
} bloomwall1_state SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, BW_COUNTERS);
	__type(key, __u32);
	__type(value, struct bw_count);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
} bloomwall1_count SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, BW_SAMPLES_BYTES);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
} bloomwall1_ring SEC(".maps");

#define BW_TIER_MAP(name, bytes, flags)                                      \
	struct {                                                             \
		__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);                    \
		__uint(max_entries, BW_SLOTS);                               \
		__uint(key_size, sizeof(__u32));                             \
		__uint(pinning, LIBBPF_PIN_BY_NAME);                         \
		__array(                                                     \
			values, struct {                                     \
				__uint(type, BPF_MAP_TYPE_ARRAY);            \
				__uint(map_flags, BPF_F_MMAPABLE | (flags)); \
				__uint(max_entries, 1);                      \
				__uint(key_size, sizeof(__u32));             \
				__uint(value_size, bytes);                   \
			});                                                  \
	} bloomwall1_##name SEC(".maps");

#define BW_FIXED_TIER_MAP(tier, name, bytes) BW_TIER_MAP(name, bytes, 0)

BW_FIXED_TIERS(BW_FIXED_TIER_MAP)
BW_TIER_MAP(any, BW_PAGE_BYTES, BPF_F_INNER_MAP)

BW_INLINE struct bw_state *bw_state(void)
{
	const __u32 first = 0;

	return bpf_map_lookup_elem(&bloomwall1_state, &first);
}
