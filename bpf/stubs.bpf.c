// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What `ip link` attaches: a jump to the program of the policy in force. This object also defines
 * the instance's maps. Each is pinned under its name, by the loader or by iproute2, whichever comes
 * first.
 */
#include <linux/bpf.h>
#include <xdp/xdp_helpers.h>

#include "maps.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct bw_state));
	__uint(pinning, LIBBPF_PIN_BY_NAME);
} bloomwall3_state SEC(".maps");

/* The programs of an array must agree on their type, and on taking multi-buffer frames. */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, BW_HOOKS);
	__type(key, __u32);
	__type(value, __u32);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
} bloomwall3_main SEC(".maps"), bloomwall3_tc SEC(".maps"), bloomwall3_xdp SEC(".maps");

SEC("xdp")
int bloomwall(struct xdp_md *frame)
{
	bpf_tail_call_static(frame, &bloomwall3_xdp, BW_HOOK_SINGLE);
	return XDP_PASS;
}

SEC("xdp.frags")
int bloomwall_frags(struct xdp_md *frame)
{
	bpf_tail_call_static(frame, &bloomwall3_main, BW_HOOK_MAIN);
	return XDP_PASS;
}

/* Under xdp-loader, hand on whatever passes. */
struct {
	__uint(priority, BW_DISPATCHER_PRIORITY);
	__uint(XDP_PASS, 1);
} XDP_RUN_CONFIG(bloomwall), XDP_RUN_CONFIG(bloomwall_frags);

char LICENSE[] SEC("license") = "Dual BSD/GPL";
