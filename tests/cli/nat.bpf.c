// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * NAT in tc programs, as Cilium does it, for the container of tests/support/router.bash: its UDP
 * port 5000 goes out as the router's port 40000.
 */
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/pkt_cls.h>
#include <linux/udp.h>
#include <stddef.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

struct end {
	__u32 address;
	__u16 port;
};

#define INSIDE ((struct end){ bpf_htonl(0xac110002), bpf_htons(5000) })
#define OUTSIDE ((struct end){ bpf_htonl(0xc0000201), bpf_htons(40000) })

#define IP_AT(field) (ETH_HLEN + offsetof(struct iphdr, field))
#define UDP_AT(field) (ETH_HLEN + sizeof(struct iphdr) + offsetof(struct udphdr, field))

static __always_inline int translate(struct __sk_buff *skb, __u32 address_at, __u32 port_at,
				     struct end from, struct end to)
{
	struct end found = { 0 };

	bpf_skb_load_bytes(skb, address_at, &found.address, sizeof(found.address));
	bpf_skb_load_bytes(skb, port_at, &found.port, sizeof(found.port));
	if (skb->protocol != bpf_htons(ETH_P_IP) || found.address != from.address ||
	    found.port != from.port)
		return TC_ACT_OK;
	bpf_skb_store_bytes(skb, address_at, &to.address, sizeof(to.address), 0);
	bpf_skb_store_bytes(skb, port_at, &to.port, sizeof(to.port), 0);
	bpf_l4_csum_replace(skb, UDP_AT(check), from.address, to.address,
			    BPF_F_PSEUDO_HDR | sizeof(to.address));
	bpf_l4_csum_replace(skb, UDP_AT(check), from.port, to.port, sizeof(to.port));
	bpf_l3_csum_replace(skb, IP_AT(check), from.address, to.address, sizeof(to.address));
	return TC_ACT_OK;
}

SEC("tc/out")
int nat_out(struct __sk_buff *skb)
{
	return translate(skb, IP_AT(saddr), UDP_AT(source), INSIDE, OUTSIDE);
}

SEC("tc/in")
int nat_in(struct __sk_buff *skb)
{
	return translate(skb, IP_AT(daddr), UDP_AT(dest), OUTSIDE, INSIDE);
}

char LICENSE[] SEC("license") = "Dual BSD/GPL";
