/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The maps in which every program reports. */
#pragma once

#include "counters.h"

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, BW_COUNTERS);
	__type(key, __u32);
	__type(value, struct bw_count);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
} bloomwall3_count SEC(".maps");

struct bw_sample_ring {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, BW_SAMPLES_BYTES);
};

/* Each watcher brings a ring of its own. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS);
	__uint(max_entries, BW_WATCHERS);
	__type(key, __u32);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
	__array(values, struct bw_sample_ring);
} bloomwall3_taps SEC(".maps");
