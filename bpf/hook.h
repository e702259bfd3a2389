/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What judge.h needs of the place where it runs. That is a hook of the kernel, or `replay`, which
 * plays one.
 *
 *   bw_own_filter()          the lists and bans
 *   bw_own_header()          the header of the lists, all zero if there are none
 *   bw_own_requests()        the table of requests, if bw_has_requests()
 *   bw_own_mtu_budgets()     see mtu.h
 *   bw_own_time()            nanoseconds
 *   bw_is_egress()           whether the frame leaves
 *   bw_is_ethernet()         whether it starts with an Ethernet header
 *   bw_frame_zones_off()     the zones that its interface is outside of
 *   bw_forwards_to()         whether the host would route a packet for an address on
 *   bw_has_listener()        whether a socket of the host would receive a UDP flow
 */
#pragma once

#include "filter/lookup.h"
#include "packet/frame.h"
#include "requests.h"

#define BW_MTU_BUDGETS 16

#ifdef __bpf__
#include "slots.h"

#define BW_AF_INET 2
#define BW_AF_INET6 10

__u64 bw_mtu_budgets[BW_MTU_BUDGETS];

#define bw_own_header() (&bw_constants.lists[0])
#define bw_has_requests() (bw_constants.requests)
#define bw_own_requests() ((struct bw_requests *)&bw_request_table)
#define bw_own_mtu_budgets() bw_mtu_budgets
#define bw_own_time() bw_now()
#define bw_is_ethernet() (bw_constants.ethernet)

BW_INLINE __u32 bw_frame_zones_off(const struct bw_frame *frame)
{
	const struct bw_filter filter = bw_own_filter(0);

	return bw_zones_off(&filter.slot[BW_SLOT_LISTS], bw_own_interface(frame));
}

BW_INLINE void bw_put_addr(__be32 to[4], const struct bw_addr *addr)
{
	for (__u32 i = 0; i < 4; i++)
		to[i] = (BW_FORCE __be32)bpf_htonl(addr->word[i]);
}

/* False also if @frame arrived by no interface, as the host's own packets do. */
BW_OUTLINE int bw_forwards_to(struct bw_frame *frame, const struct bw_addr *addr, __u32 family)
{
	struct bpf_fib_lookup route = { .family = family == BW_IPV4 ? BW_AF_INET : BW_AF_INET6,
					.ifindex = frame->ingress_ifindex };
	long result;

	if (!bw_has_requests() || !addr)
		return false;
	bw_put_addr((__be32 *)route.ipv6_dst, addr);
	result = bpf_fib_lookup(frame, &route, sizeof(route), 0);
	return result >= 0 && result != BPF_FIB_LKUP_RET_NOT_FWDED &&
	       result != BPF_FIB_LKUP_RET_FWD_DISABLED;
}

BW_OUTLINE int bw_has_listener(struct bw_frame *frame, const struct bw_flow *flow)
{
	struct bpf_sock_tuple tuple = { 0 };
	struct bpf_sock *socket;

	BW_KEEP(frame);
	if (!bw_has_requests() || !flow)
		return false;
	if (flow->family == BW_IPV4) {
		tuple.ipv4.saddr = bpf_htonl(flow->src.word[0]);
		tuple.ipv4.daddr = bpf_htonl(flow->dst.word[0]);
		tuple.ipv4.sport = bpf_htons(flow->src_port);
		tuple.ipv4.dport = bpf_htons(flow->dst_port);
		socket = bpf_sk_lookup_udp(frame, &tuple, sizeof(tuple.ipv4), BPF_F_CURRENT_NETNS,
					   0);
	} else {
		bw_put_addr(tuple.ipv6.saddr, &flow->src);
		bw_put_addr(tuple.ipv6.daddr, &flow->dst);
		tuple.ipv6.sport = bpf_htons(flow->src_port);
		tuple.ipv6.dport = bpf_htons(flow->dst_port);
		socket = bpf_sk_lookup_udp(frame, &tuple, sizeof(tuple.ipv6), BPF_F_CURRENT_NETNS,
					   0);
	}
	if (!socket)
		return false;
	bpf_sk_release(socket);
	return true;
}
#else
struct bw_played_hook {
	struct bw_filter filter;
	const struct bw_header *header;
	struct bw_requests *requests; /* or NULL */
	__u64 mtu_budgets[BW_MTU_BUDGETS];
	__u64 time;
	bool egress;
	bool ethernet;
};

/* The includer sets it. */
static struct bw_played_hook bw_played;

#define bw_own_header() (bw_played.header)
#define bw_has_requests() (bw_played.requests != NULL)
#define bw_own_requests() (bw_played.requests)
#define bw_own_mtu_budgets() (bw_played.mtu_budgets)
#define bw_own_time() (bw_played.time)
#define bw_is_egress() (bw_played.egress)
#define bw_is_ethernet() (bw_played.ethernet)
#define bw_frame_zones_off(frame) ((void)(frame), bw_played.filter.zones_off)
/* A capture is taken after all tc programs, so its flows are translated already. */
#define bw_forwards_to(frame, addr, family) ((void)(frame), false)
#define bw_has_listener(frame, flow) false

BW_INLINE struct bw_filter bw_own_filter(__u32 zones_off)
{
	struct bw_filter filter = bw_played.filter;

	filter.zones_off = zones_off;
	return filter;
}
#endif
