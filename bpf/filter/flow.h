/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Addresses, and the flow that every lookup asks about. All fields are in host byte order. */
#pragma once

#include "platform.h"

enum bw_family {
	BW_IPV4,
	BW_IPV6,
	BW_FAMILIES,
};

/* The most significant word comes first. IPv4 uses word[0] and leaves the others zero. */
struct bw_addr {
	__u32 word[4];
};

/* Both ends are included. */
struct bw_span {
	struct bw_addr first;
	struct bw_addr last;
};

#define BW_TCP 6
#define BW_UDP 17
/* No real protocol: the header chain was too long to follow. */
#define BW_PROTOCOL_UNKNOWN 255

enum bw_flow_flags {
	/* The ports are known. Port rules apply only with this flag or the next. */
	BW_FLOW_PORTS = 1 << 0,
	/* The packet should have shown its ports and did not. They read as zero. */
	BW_FLOW_HIDES_PORTS = 1 << 1,
	/* It cannot open anything, so inbound lists let it pass. */
	BW_FLOW_REPLY = 1 << 2,
	/* On-link IPv6 neighbour discovery, or MLD. */
	BW_FLOW_NEIGHBOUR = 1 << 3,
	/* With these two, both ports hold the identifier of the ping. */
	BW_FLOW_ECHO = 1 << 4,
	BW_FLOW_ECHO_REPLY = 1 << 5,
	/* A fragment after the first. It has no ports, and also counts as BW_FLOW_REPLY. */
	BW_FLOW_LATER_FRAGMENT = 1 << 6,
	/* A path MTU error: ICMP's "fragmentation needed", or ICMPv6's "packet too big". */
	BW_FLOW_TOO_BIG = 1 << 7,
};

/* A query by address alone sets @src and @family, and leaves the rest zero. */
struct bw_flow {
	struct bw_addr src;
	struct bw_addr dst;
	__u16 src_port;
	__u16 dst_port;
	__u8 protocol;
	__u8 family;
	__u8 flags;
	__u8 reserved;
} __attribute__((__aligned__(8)));

BW_INLINE __u64 bw_addr_high(const struct bw_addr *addr)
{
	return (__u64)addr->word[0] << 32 | addr->word[1];
}

BW_INLINE __u64 bw_addr_low(const struct bw_addr *addr)
{
	return (__u64)addr->word[2] << 32 | addr->word[3];
}

BW_INLINE bool bw_addr_equal(const struct bw_addr *a, const struct bw_addr *b)
{
	return !((a->word[0] ^ b->word[0]) | (a->word[1] ^ b->word[1]) | (a->word[2] ^ b->word[2]) |
		 (a->word[3] ^ b->word[3]));
}

BW_INLINE bool bw_addr_less(const struct bw_addr *a, const struct bw_addr *b)
{
	if (bw_addr_high(a) != bw_addr_high(b))
		return bw_addr_high(a) < bw_addr_high(b);
	return bw_addr_low(a) < bw_addr_low(b);
}

BW_INLINE bool bw_span_holds(const struct bw_span *span, const struct bw_addr *addr)
{
	return !bw_addr_less(addr, &span->first) && !bw_addr_less(&span->last, addr);
}

BW_INLINE bool bw_addr_is_zero(const struct bw_addr *addr)
{
	return !(bw_addr_high(addr) | bw_addr_low(addr));
}

/* Whether an IPv6 address lies in fe80::/10. */
BW_INLINE bool bw_addr_is_link_local(const struct bw_addr *addr)
{
	return addr->word[0] >> 22 == 0xfe80 >> 6;
}

/* Whether an IPv6 address lies in ::ffff:0:0/96. */
BW_INLINE bool bw_addr_is_mapped(const struct bw_addr *addr)
{
	return !(addr->word[0] | addr->word[1]) && addr->word[2] == 0xffff;
}

/* The flow that would answer @flow. */
BW_INLINE struct bw_flow bw_flow_mirror(const struct bw_flow *flow)
{
	const __u8 kept = flow->flags & (BW_FLOW_PORTS | BW_FLOW_HIDES_PORTS | BW_FLOW_NEIGHBOUR);

	return (struct bw_flow){ .src = flow->dst,
				 .dst = flow->src,
				 .src_port = flow->dst_port,
				 .dst_port = flow->src_port,
				 .protocol = flow->protocol,
				 .family = flow->family,
				 .flags = kept |
					  (flow->flags & BW_FLOW_ECHO ? BW_FLOW_ECHO_REPLY : 0) };
}

/* Sockets report an IPv4-mapped source as that IPv4 address, so it is looked up as one. */
BW_INLINE void bw_flow_unmap_source(struct bw_flow *flow)
{
	if (flow->family != BW_IPV6 || !bw_addr_is_mapped(&flow->src))
		return;
	flow->family = BW_IPV4;
	flow->src = (struct bw_addr){ { flow->src.word[3] } };
	flow->dst = (struct bw_addr){ { bw_addr_is_mapped(&flow->dst) ? flow->dst.word[3] : 0 } };
}

/* Whether an IPv4-mapped source sends to a true IPv6 address. Each is judged in its own family. */
BW_INLINE bool bw_flow_is_mixed(const struct bw_flow *flow)
{
	return flow->family == BW_IPV6 && bw_addr_is_mapped(&flow->src) &&
	       !bw_addr_is_mapped(&flow->dst) && !bw_addr_is_zero(&flow->dst);
}

/* Makes a flow of IPv4-mapped addresses an IPv4 one. */
BW_INLINE void bw_flow_unmap(struct bw_flow *flow)
{
	if (!bw_flow_is_mixed(flow))
		bw_flow_unmap_source(flow);
}
