// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/logged_key.h"

#include <asm/byteorder.h>
#include <sys/socket.h>

#include "lists/scan.h"
#include "lists/syntax.h"

/* Sets @port to 0 if @text is empty. */
static bool read_port(struct slice text, uint16_t *port)
{
	uint32_t number = 0;

	if (!slice_empty(text) && (!take(&text, ":") || !scan_number(&text, UINT16_MAX, &number)))
		return false;
	*port = number;
	return slice_empty(text);
}

const char *logged_key_parse(const char *text, size_t length, struct bw_flow *flow, uint16_t *port)
{
	const char *problem = key_parse(text, length, flow);
	struct slice address, rest = { text, text + length };
	struct bw_flow host;
	bool bracketed;

	*port = 0;
	if (!problem)
		return NULL;
	rest = slice_trim(rest);
	bracketed = take(&rest, "[");
	address = slice_before(rest, bracketed ? ']' : ':');
	rest.at = address.end;
	if ((bracketed && !take(&rest, "]")) || !read_port(rest, port) ||
	    key_parse(address.at, slice_length(address), &host) || host.protocol)
		return problem;
	*flow = host;
	return NULL;
}

struct bloomwall_key key_from_flow(const struct bw_flow *flow)
{
	struct bloomwall_key key = {
		.src_port = __cpu_to_be16(flow->src_port),
		.dst_port = __cpu_to_be16(flow->dst_port),
		.family = flow->family == BW_IPV4 ? AF_INET : AF_INET6,
		.protocol = flow->protocol,
	};

	for (size_t word = 0; word < ARRAY_SIZE(key.src); word++) {
		key.src[word] = __cpu_to_be32(flow->src.word[word]);
		key.dst[word] = __cpu_to_be32(flow->dst.word[word]);
	}
	return key;
}
