// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The driver, which writes the next source into the packet and jumps to a contender, and the peers.
 * The peers parse and count as a small filter would.
 */
#include <stdbool.h>
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "feed.h"

#define INLINE static inline __attribute__((always_inline))

const volatile struct race_setup setup;

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct feed));
} feed SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} contender SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, XDP_PASS + 1);
	__type(key, __u32);
	__type(value, __u64[2]);
} counts SEC(".maps");

/* The benchmark sets the sizes of these three. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(value_size, 1);
} hash SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_BLOOM_FILTER);
	__uint(map_extra, 3);
} bloom SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LPM_TRIE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(value_size, 1);
} trie SEC(".maps");

INLINE struct feed *get_feed(void)
{
	const __u32 first = 0;

	return bpf_map_lookup_elem(&feed, &first);
}

/* The IP header, once the next source is in it. */
INLINE void *write_next(struct xdp_md *ctx, struct feed *sources)
{
	void *data = (void *)(long)ctx->data;
	struct ipv6hdr *ipv6 = data + ETH_HLEN;
	struct iphdr *ipv4 = data + ETH_HLEN;
	const __be32 *word;

	if (!sources || (void *)(ipv6 + 1) > (void *)(long)ctx->data_end)
		return NULL;
	word = sources->word + (__u64)(sources->next++ % FEED_SOURCES) * feed_words(setup.kind);
	if (setup.kind == FEED_IPV6) {
		for (int i = 0; i < 4; i++)
			ipv6->saddr.in6_u.u6_addr32[i] = word[i];
	} else {
		ipv4->saddr = word[0];
	}
	if (setup.kind == FEED_TUPLE) {
		ipv4->daddr = word[1];
		*(__be32 *)(ipv4 + 1) = word[2];
	}
	return ipv4;
}

SEC("xdp.frags")
int driver(struct xdp_md *ctx)
{
	if (write_next(ctx, get_feed()))
		bpf_tail_call_static(ctx, &contender, 0);
	return XDP_ABORTED;
}

/* For a frame whose linear area ends with its Ethernet header. */
SEC("xdp.frags")
int split_driver(struct xdp_md *ctx)
{
	struct feed *sources = get_feed();
	const __u32 words = feed_words(setup.kind);
	const __u32 at = setup.kind == FEED_IPV6 ? offsetof(struct ipv6hdr, saddr) :
						   offsetof(struct iphdr, saddr);

	if (sources &&
	    !bpf_xdp_store_bytes(ctx, ETH_HLEN + at,
				 sources->word + (__u64)(sources->next++ % FEED_SOURCES) * words,
				 words * sizeof(__be32)))
		bpf_tail_call_static(ctx, &contender, 0);
	return XDP_ABORTED;
}

struct {
	__uint(type, BPF_MAP_TYPE_DEVMAP);
	__uint(max_entries, FEED_COPIES);
	__type(key, __u32);
	__type(value, struct bpf_devmap_val);
} fan SEC(".maps");

/* A socket sends too slowly to be a flood, so each of its packets is copied many times. */
SEC("xdp")
int fan_out(struct xdp_md *ctx)
{
	(void)ctx;
	return (int)bpf_redirect_map(&fan, 0, BPF_F_BROADCAST);
}

/* Gives a copy its own source, and a right checksum for contenders further up the stack. */
SEC("xdp/devmap")
int vary(struct xdp_md *ctx)
{
	struct iphdr *ipv4 = write_next(ctx, get_feed());
	__u32 sum = 0;

	if (!ipv4)
		return XDP_ABORTED;
	if (setup.kind == FEED_IPV6)
		return XDP_PASS;
	ipv4->check = 0;
	for (unsigned int i = 0; i < sizeof(*ipv4) / 2; i++)
		sum += ((const __u16 *)ipv4)[i];
	sum = (sum & 0xffff) + (sum >> 16);
	ipv4->check = ~(sum + (sum >> 16));
	return XDP_PASS;
}

SEC("xdp.frags")
int empty(struct xdp_md *ctx)
{
	(void)ctx;
	return XDP_PASS;
}

/* An LPM key. The other maps take only @word. */
struct key {
	__u32 bits;
	__be32 word[4];
};

INLINE bool parse(const struct xdp_md *ctx, struct key *key)
{
	const void *end = (void *)(long)ctx->data_end;
	const __be16 *type = (void *)(long)ctx->data + 2 * ETH_ALEN;
	const struct ipv6hdr *ipv6;
	const struct iphdr *ipv4;
	const __be32 *ports;

	if ((void *)(type + 3) > end)
		return false;
	if (*type == bpf_htons(ETH_P_8021Q))
		type += 2;
	ipv4 = (const void *)(type + 1);
	ipv6 = (const void *)(type + 1);
	key->bits = 32 * feed_words(setup.kind);
	if (setup.kind == FEED_IPV6) {
		if ((void *)(ipv6 + 1) > end || *type != bpf_htons(ETH_P_IPV6))
			return false;
		for (int i = 0; i < 4; i++)
			key->word[i] = ipv6->saddr.in6_u.u6_addr32[i];
		return true;
	}
	if ((void *)(ipv4 + 1) > end || *type != bpf_htons(ETH_P_IP))
		return false;
	key->word[0] = ipv4->saddr;
	if (setup.kind == FEED_IPV4)
		return true;
	ports = (const void *)ipv4 + ipv4->ihl * 4;
	if ((void *)(ports + 1) > end || ipv4->protocol != IPPROTO_UDP)
		return false;
	key->word[1] = ipv4->daddr;
	key->word[2] = *ports;
	return true;
}

INLINE int count(const struct xdp_md *ctx, bool listed)
{
	const __u32 action = listed ? XDP_DROP : XDP_PASS;
	__u64 *counter = bpf_map_lookup_elem(&counts, &action);

	if (counter) {
		counter[0]++;
		counter[1] += ctx->data_end - ctx->data;
	}
	return (int)action;
}

INLINE bool in_trie_too(const struct key *key)
{
	return setup.trie_too && bpf_map_lookup_elem(&trie, key);
}

SEC("xdp.frags")
int by_hash(struct xdp_md *ctx)
{
	struct key key;

	return count(ctx, parse(ctx, &key) &&
				  (bpf_map_lookup_elem(&hash, key.word) || in_trie_too(&key)));
}

SEC("xdp.frags")
int by_bloom(struct xdp_md *ctx)
{
	struct key key;

	return count(ctx, parse(ctx, &key) && ((!bpf_map_peek_elem(&bloom, key.word) &&
						bpf_map_lookup_elem(&hash, key.word)) ||
					       in_trie_too(&key)));
}

SEC("xdp.frags")
int by_bloom_alone(struct xdp_md *ctx)
{
	struct key key;

	return count(ctx, parse(ctx, &key) && !bpf_map_peek_elem(&bloom, key.word));
}

SEC("xdp.frags")
int by_trie(struct xdp_md *ctx)
{
	struct key key;

	return count(ctx, parse(ctx, &key) && bpf_map_lookup_elem(&trie, &key));
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
