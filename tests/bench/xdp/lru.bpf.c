// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The usual rate limit for each source, as a peer: a token bucket in an LRU hash map. It has the
 * cheapest clock, takes no lock, and spares nobody.
 */
#include <stdbool.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "lru.h"

const volatile struct lru_setup setup;

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 100000);
	__type(key, __u64);
	__type(value, __u64); /* when the budget is whole again */
} budgets SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, XDP_PASS + 1);
	__type(key, __u32);
	__type(value, __u64[2]);
} totals SEC(".maps");

/* The IPv4 address or IPv6 /64 of a UDP packet, and else 0. */
static __always_inline __u64 udp_source(const struct xdp_md *ctx)
{
	const __be16 *type = (void *)(long)ctx->data + 2 * ETH_ALEN;
	const void *end = (void *)(long)ctx->data_end;
	const struct ipv6hdr *ipv6;
	const struct iphdr *ipv4;

	if ((void *)(type + 3) + sizeof(*ipv4) > end)
		return 0;
	type += *type == bpf_htons(ETH_P_8021Q) ? 2 : 0;
	ipv6 = (const void *)(type + 1);
	ipv4 = (const void *)(type + 1);
	if (*type == bpf_htons(ETH_P_IP))
		return ipv4->protocol == IPPROTO_UDP ? ipv4->saddr : 0;
	if (*type != bpf_htons(ETH_P_IPV6) || (void *)(ipv6 + 1) > end ||
	    ipv6->nexthdr != IPPROTO_UDP)
		return 0;
	return *(const __u64 *)&ipv6->saddr;
}

static __always_inline bool is_over(__u64 source)
{
	const __u64 now = bpf_jiffies64() * setup.tick, first = now + setup.cost;
	__u64 *whole_at = bpf_map_lookup_elem(&budgets, &source);

	if (!whole_at)
		bpf_map_update_elem(&budgets, &source, &first, BPF_ANY);
	else if (*whole_at > now + setup.credit)
		return true;
	else
		*whole_at = *whole_at > now ? *whole_at + setup.cost : first;
	return false;
}

SEC("xdp.frags")
int by_lru(struct xdp_md *ctx)
{
	const __u64 source = udp_source(ctx);
	const __u32 action = source && is_over(source) ? XDP_DROP : XDP_PASS;
	__u64(*total)[2] = bpf_map_lookup_elem(&totals, &action);

	if (total) {
		(*total)[0]++;
		(*total)[1] += ctx->data_end - ctx->data;
	}
	return (int)action;
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
