/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Packets by description, and their bytes. */
#pragma once

#include <netinet/in.h>

#include "support/harness.h"

#define TCP_SYN 0x02
#define TCP_RST 0x04
#define TCP_ACK 0x10

enum piece {
	WHOLE,
	FIRST_FRAGMENT,
	TINY_FRAGMENT,	/* a first fragment that ends before the ports do */
	LATER_FRAGMENT, /* its payload looks like the header of the whole packet */
};

/* Protocol 0 asks about the address alone, and is sent as an experimental protocol. */
struct packet {
	u128 src;
	u128 dst;
	const struct packet *quotes; /* what an ICMP error is about, or NULL */
	enum bw_family family;
	enum piece piece;
	uint16_t src_port;
	uint16_t dst_port;
	uint16_t identification; /* also IPv6's flow label */
	uint8_t protocol;
	uint8_t tcp_flags;
	uint8_t icmp_type;
	uint8_t icmp_code;
	bool on_link; /* a hop limit of 255 */

	bool bare; /* no Ethernet header */
	bool pppoe;
	unsigned int vlan_tags;
	unsigned int options; /* words of IPv4 options, or IPv6 extension headers */
	unsigned int padding; /* bytes of payload */
};

struct frame {
	size_t length;
	size_t ip_at;
	uint8_t bytes[1 << 16];
};

/* The result lasts until this thread's next call. */
struct frame *packet_frame(const struct packet *packet);

/* From an address in text, or "tcp 192.0.2.1:1 -> 192.0.2.2:2". TCP gets a SYN. */
struct packet packet_parse(const char *key);

/* False if @text is no address. */
bool address_parse(const char *text, u128 *address, enum bw_family *family);

struct text {
	char text[256];
};

struct text address_text(u128 address, enum bw_family family);

/* As `test` and `why` take it. */
struct text packet_key(const struct packet *packet);

/* The same, as the shared lookup takes it. */
struct bw_flow packet_query(const struct packet *packet);

/* What is left of @packet when it is asked about by its key: a new inbound connection. */
struct packet packet_as_asked(const struct packet *packet);

/* The path MTU error that @router sends about @packet, which must outlast it. */
struct packet packet_too_big(const struct packet *packet, u128 router);

static inline bool packet_has_ports(const struct packet *packet)
{
	return packet->protocol == IPPROTO_TCP || packet->protocol == IPPROTO_UDP;
}
