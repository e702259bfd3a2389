// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/packet.h"

#include <arpa/inet.h>
#include <linux/if_ether.h>

#include "lists/syntax.h"

#define PROTOCOL_EXPERIMENTAL 253

static void put(struct frame *frame, u128 value, size_t bytes)
{
	while (bytes--)
		frame->bytes[frame->length++] = (uint8_t)(value >> bytes * 8);
}

static void fill(struct frame *frame, uint8_t value, size_t bytes)
{
	memset(frame->bytes + frame->length, value, bytes);
	frame->length += bytes;
}

static void patch16(struct frame *frame, size_t at, size_t value)
{
	frame->bytes[at] = value >> 8;
	frame->bytes[at + 1] = value;
}

static uint8_t protocol_of(const struct packet *packet)
{
	return packet->protocol ?: PROTOCOL_EXPERIMENTAL;
}

static void put_ethernet(struct frame *frame, const struct packet *packet)
{
	const bool ipv4 = packet->family == BW_IPV4;

	fill(frame, 0xff, ETH_ALEN);
	fill(frame, 0x02, ETH_ALEN);
	for (unsigned int tag = packet->vlan_tags; tag; tag--) {
		put(frame, tag % 2 ? ETH_P_8021Q : ETH_P_8021AD, 2);
		put(frame, 0, 2);
	}
	if (packet->pppoe) {
		put(frame, ETH_P_PPP_SES, 2);
		put(frame, 0x1100, 2); /* version, type, code */
		put(frame, 1, 2);      /* session */
		put(frame, 0, 2);      /* length, set later */
		put(frame, ipv4 ? 0x21 : 0x57, 2);
	} else {
		put(frame, ipv4 ? ETH_P_IP : ETH_P_IPV6, 2);
	}
}

static void put_ip(struct frame *frame, const struct packet *packet);

// NOLINTBEGIN(misc-no-recursion): an error quotes a packet
static void put_transport(struct frame *frame, const struct packet *packet)
{
	const size_t start = frame->length;

	if (packet_has_ports(packet)) {
		put(frame, packet->src_port, 2);
		put(frame, packet->dst_port, 2);
	}
	if (packet->protocol == IPPROTO_TCP) {
		fill(frame, 0, 8); /* sequence numbers */
		put(frame, 5 << 4, 1);
		put(frame, packet->tcp_flags, 1);
		fill(frame, 0, 6);
	} else if (packet->protocol == IPPROTO_UDP) {
		put(frame, 8 + packet->padding, 2);
		put(frame, 0, 2);
	} else {
		put(frame, packet->icmp_type, 1);
		put(frame, packet->icmp_code, 1);
		fill(frame, 0, 2);
		put(frame, packet->src_port, 2); /* the identifier of a ping */
		fill(frame, 0, 2);
	}
	if (packet->quotes)
		put_ip(frame, packet->quotes);
	fill(frame, 0, packet->padding);
	if (packet->piece == TINY_FRAGMENT)
		frame->length = start + 2;
}

static uint16_t checksum(const uint8_t *bytes, size_t length)
{
	uint32_t sum = 0;

	for (size_t i = 0; i < length; i += 2)
		sum += bytes[i] << 8 | bytes[i + 1];
	return 0xffff - (sum % 0xffff ?: 0xffff);
}

static void put_ipv4(struct frame *frame, const struct packet *packet)
{
	const size_t start = frame->length, words = 5 + packet->options;
	const uint16_t dont_fragment = 0x4000, more_fragments = 0x2000, later = 185;

	put(frame, 0x40 | words, 1);
	fill(frame, 0, 3); /* service, length */
	put(frame, packet->identification, 2);
	put(frame,
	    packet->piece == WHOLE	    ? dont_fragment :
	    packet->piece == LATER_FRAGMENT ? later :
					      more_fragments,
	    2);
	put(frame, packet->on_link ? 255 : 64, 1);
	put(frame, protocol_of(packet), 1);
	put(frame, 0, 2);
	put(frame, packet->src, 4);
	put(frame, packet->dst, 4);
	fill(frame, 1, (size_t)packet->options * 4); /* no operation */
	put_transport(frame, packet);
	patch16(frame, start + 2, frame->length - start);
	patch16(frame, start + 10, checksum(frame->bytes + start, words * 4));
}

/* Appends a header of @type, and points @next, the last header's "next header" field, at it. */
static void chain(struct frame *frame, size_t *next, uint8_t type)
{
	frame->bytes[*next] = type;
	*next = frame->length;
	put(frame, 0, 1);
}

static void put_extensions(struct frame *frame, const struct packet *packet, size_t next)
{
	static const struct {
		uint8_t type, length, bytes;
	} kinds[] = {
		{ IPPROTO_HOPOPTS, 0, 8 },
		{ IPPROTO_DSTOPTS, 2, 24 },
		{ IPPROTO_ROUTING, 1, 16 },
		{ IPPROTO_AH, 4, 24 },
	};

	for (unsigned int i = 0; i < packet->options; i++) {
		const unsigned int kind = i ? 1 + i % 3 : 0;

		chain(frame, &next, kinds[kind].type);
		put(frame, kinds[kind].length, 1);
		fill(frame, 0, kinds[kind].bytes - 2);
	}
	if (packet->piece != WHOLE) {
		chain(frame, &next, IPPROTO_FRAGMENT);
		put(frame, 0, 1);
		put(frame, packet->piece == LATER_FRAGMENT ? 185 << 3 : 1, 2);
		put(frame, 7, 4);
	}
	frame->bytes[next] = protocol_of(packet);
}

static void put_ipv6(struct frame *frame, const struct packet *packet)
{
	const size_t start = frame->length;

	put(frame, 6U << 28 | packet->identification, 4);
	fill(frame, 0, 3); /* length, next header */
	put(frame, packet->on_link ? 255 : 64, 1);
	put(frame, packet->src, 16);
	put(frame, packet->dst, 16);
	put_extensions(frame, packet, start + 6);
	put_transport(frame, packet);
	patch16(frame, start + 4, frame->length - start - 40);
}

static void put_ip(struct frame *frame, const struct packet *packet)
{
	if (packet->family == BW_IPV4)
		put_ipv4(frame, packet);
	else
		put_ipv6(frame, packet);
}
// NOLINTEND(misc-no-recursion)

struct packet packet_too_big(const struct packet *packet, u128 router)
{
	const bool ipv4 = packet->family == BW_IPV4;

	return (struct packet){ .src = router,
				.dst = packet->src,
				.family = packet->family,
				.protocol = ipv4 ? IPPROTO_ICMP : IPPROTO_ICMPV6,
				.icmp_type = ipv4 ? 3 : 2,
				.icmp_code = ipv4 ? 4 : 0,
				.quotes = packet };
}

struct frame *packet_frame(const struct packet *packet)
{
	static __thread struct frame frame;

	frame.length = 0;
	if (!packet->bare)
		put_ethernet(&frame, packet);
	frame.ip_at = frame.length;
	put_ip(&frame, packet);
	if (packet->pppoe && !packet->bare)
		patch16(&frame, frame.ip_at - 4, frame.length - frame.ip_at + 2);
	return &frame;
}

struct packet packet_parse(const char *key)
{
	struct bw_flow flow;

	assert_null(key_parse(key, strlen(key), &flow));
	return (struct packet){
		.src = addr_number(&flow.src, flow.family),
		.dst = addr_number(&flow.dst, flow.family),
		.family = flow.family,
		.protocol = flow.protocol,
		.src_port = flow.src_port,
		.dst_port = flow.dst_port,
		.tcp_flags = TCP_SYN,
	};
}

bool address_parse(const char *text, u128 *address, enum bw_family *family)
{
	uint8_t bytes[16];

	*family = strchr(text, ':') ? BW_IPV6 : BW_IPV4;
	*address = 0;
	if (inet_pton(*family == BW_IPV4 ? AF_INET : AF_INET6, text, bytes) != 1)
		return false;
	for (size_t i = 0; i < family_bits(*family) / 8; i++)
		*address = *address << 8 | bytes[i];
	return true;
}

struct text address_text(u128 address, enum bw_family family)
{
	struct text out;
	uint8_t bytes[16];

	for (size_t i = family_bits(family) / 8; i--; address >>= 8)
		bytes[i] = (uint8_t)address;
	inet_ntop(family == BW_IPV4 ? AF_INET : AF_INET6, bytes, out.text, sizeof(out.text));
	return out;
}

struct text packet_key(const struct packet *packet)
{
	struct text out;

	if (!packet_has_ports(packet))
		return address_text(packet->src, packet->family);
	sprintf(out.text,
		packet->family == BW_IPV4 ? "%s %.50s:%u -> %.50s:%u" :
					    "%s [%.50s]:%u -> [%.50s]:%u",
		packet->protocol == IPPROTO_TCP ? "tcp" : "udp",
		address_text(packet->src, packet->family).text, packet->src_port,
		address_text(packet->dst, packet->family).text, packet->dst_port);
	return out;
}

struct packet packet_as_asked(const struct packet *packet)
{
	struct packet asked = { .src = packet->src, .family = packet->family };

	if (packet_has_ports(packet)) {
		asked.dst = packet->dst;
		asked.protocol = packet->protocol;
		asked.src_port = packet->src_port;
		asked.dst_port = packet->dst_port;
		asked.tcp_flags = TCP_SYN;
	}
	return asked;
}

struct bw_flow packet_query(const struct packet *packet)
{
	const struct packet asked = packet_as_asked(packet);

	return (struct bw_flow){
		.src = addr_from_number(asked.src, asked.family),
		.dst = addr_from_number(asked.dst, asked.family),
		.src_port = asked.src_port,
		.dst_port = asked.dst_port,
		.protocol = asked.protocol,
		.family = asked.family,
		.flags = asked.protocol ? BW_FLOW_PORTS : 0,
	};
}
