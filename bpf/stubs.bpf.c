// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What an interface runs: a jump to the program of the policy in force. This object also defines
 * the instance's maps. Each is pinned under its name, by the loader or by iproute2, whichever comes
 * first.
 */
#include <linux/pkt_cls.h>
#include <xdp/xdp_helpers.h>

#include "maps.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct bw_state));
	__uint(pinning, LIBBPF_PIN_BY_NAME);
} bloomwall2_state SEC(".maps");

/* The programs of an array must agree on their type, and on taking multi-buffer frames. */
struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, BW_HOOKS);
	__type(key, __u32);
	__type(value, __u32);
	__uint(pinning, LIBBPF_PIN_BY_NAME);
} bloomwall2_main SEC(".maps"), bloomwall2_tc SEC(".maps"), bloomwall2_xdp SEC(".maps");

#define BW_STUB(section, name, context, array, hook, pass)   \
	SEC(section) int name(struct context *ctx)           \
	{                                                    \
		bpf_tail_call_static(ctx, &(array), (hook)); \
		return pass;                                 \
	}

/* `ip link ... sec NAME` takes the first program of a section. */
BW_STUB("xdp", bloomwall, xdp_md, bloomwall2_xdp, BW_HOOK_SINGLE, XDP_PASS)
BW_STUB("xdp.frags", bloomwall_frags, xdp_md, bloomwall2_main, BW_HOOK_MAIN, XDP_PASS)
BW_STUB("xdp.frags", bloomwall_bare, xdp_md, bloomwall2_main, BW_HOOK_MAIN_BARE, XDP_PASS)
BW_STUB("tc", bloomwall_in, __sk_buff, bloomwall2_tc, BW_HOOK_INGRESS, TC_ACT_UNSPEC)
BW_STUB("tc", bloomwall_inb, __sk_buff, bloomwall2_tc, BW_HOOK_INGRESS_BARE, TC_ACT_UNSPEC)
BW_STUB("tc", bloomwall_out, __sk_buff, bloomwall2_tc, BW_HOOK_EGRESS, TC_ACT_UNSPEC)
BW_STUB("tc", bloomwall_outb, __sk_buff, bloomwall2_tc, BW_HOOK_EGRESS_BARE, TC_ACT_UNSPEC)

/* Under xdp-loader, hand on whatever passes. */
struct {
	__uint(priority, BW_DISPATCHER_PRIORITY);
	__uint(XDP_PASS, 1);
} XDP_RUN_CONFIG(bloomwall), XDP_RUN_CONFIG(bloomwall_frags), XDP_RUN_CONFIG(bloomwall_bare);

char LICENSE[] SEC("license") = "Dual BSD/GPL";
