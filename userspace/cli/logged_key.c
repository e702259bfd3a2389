// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/logged_key.h"

#include "lists/slice.h"
#include "lists/syntax.h"

static bool is_port_or_empty(struct slice text)
{
	uint32_t port = 0;

	if (slice_empty(text))
		return true;
	if (!take(&text, ":") || slice_empty(text))
		return false;
	for (; is_digit(slice_peek(text)) && port <= UINT16_MAX; text.at++)
		port = port * 10 + (*text.at - '0');
	return slice_empty(text) && port <= UINT16_MAX;
}

const char *logged_key_parse(const char *text, size_t length, struct bw_flow *flow)
{
	const char *problem = key_parse(text, length, flow);
	struct slice address, rest = { text, text + length };
	struct bw_flow host;
	bool bracketed;

	if (!problem)
		return NULL;
	rest = slice_trim(rest);
	bracketed = take(&rest, "[");
	address = slice_before(rest, bracketed ? ']' : ':');
	rest.at = address.end;
	if ((bracketed && !take(&rest, "]")) || !is_port_or_empty(rest) ||
	    key_parse(address.at, slice_length(address), &host) || host.protocol)
		return problem;
	*flow = host;
	return NULL;
}
