/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Whether a UDP packet answers this host, for inbound lists. */
#pragma once

#include <bpf/bpf_endian.h>

#include "packet/frame.h"
#include "slots.h"

BW_INLINE struct bpf_sock *bw_udp_socket(struct bw_frame *ctx, const struct bw_flow *flow)
{
	struct bpf_sock_tuple tuple;

	if (flow->family == BW_IPV4) {
		tuple.ipv4.saddr = bpf_htonl(flow->src.word[0]);
		tuple.ipv4.daddr = bpf_htonl(flow->dst.word[0]);
		tuple.ipv4.sport = bpf_htons(flow->src_port);
		tuple.ipv4.dport = bpf_htons(flow->dst_port);
		return bpf_sk_lookup_udp(ctx, &tuple, sizeof(tuple.ipv4), BPF_F_CURRENT_NETNS, 0);
	}
	for (__u32 i = 0; i < 4; i++) {
		tuple.ipv6.saddr[i] = bpf_htonl(flow->src.word[i]);
		tuple.ipv6.daddr[i] = bpf_htonl(flow->dst.word[i]);
	}
	tuple.ipv6.sport = bpf_htons(flow->src_port);
	tuple.ipv6.dport = bpf_htons(flow->dst_port);
	return bpf_sk_lookup_udp(ctx, &tuple, sizeof(tuple.ipv6), BPF_F_CURRENT_NETNS, 0);
}

/*
 * Sets BW_FLOW_REPLY if the packet has a connected socket, or one on an ephemeral port. Only the
 * port tells a client that uses sendto() from a server.
 */
BW_OUTLINE int bw_mark_udp_reply(struct bw_frame *ctx, struct bw_flow *flow)
{
	const struct bw_state *state = &bw_state;
	struct bpf_sock *socket;

	if (!flow || flow->protocol != BW_UDP || !(flow->flags & BW_FLOW_PORTS))
		return 0;
	socket = bw_udp_socket(ctx, flow);
	if (!socket)
		return 0;
	if (socket->state == BPF_TCP_ESTABLISHED ||
	    (flow->dst_port >= state->ephemeral_first && flow->dst_port <= state->ephemeral_last))
		flow->flags |= BW_FLOW_REPLY;
	bpf_sk_release(socket);
	return 0;
}
