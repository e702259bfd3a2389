// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Any bytes as a frame, for the parser that the XDP program compiles. */
#include <assert.h>
#include <stdint.h>

#include "base/memory.h"
#include "filter/lookup.h"
#include "packet/parse.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct parsed {
	int result;
	struct bw_flow flow;
};

static void check_same(const struct parsed *parsed, const struct bw_flow *flow)
{
	assert(parsed->result == BW_PARSE_IP && !memcmp(&parsed->flow, flow, sizeof(*flow)));
}

static struct parsed parse(const uint8_t *data, size_t size, bool ethernet)
{
	struct bw_frame frame = { data, size };
	struct parsed thorough = { 0 };
	struct bw_flow quick = { 0 };

	thorough.result = bw_parse_thorough(&frame, ethernet, &thorough.flow);
	if (bw_parse_quick(&frame, ethernet, &quick))
		check_same(&thorough, &quick);
	if (ethernet && bw_parse_head(&frame, size, &quick))
		check_same(&thorough, &quick);
	return thorough;
}

static void check_flow(const struct bw_flow *flow)
{
	if (flow->flags & BW_FLOW_PORTS)
		assert(!(flow->flags & BW_FLOW_HIDES_PORTS) &&
		       (flow->protocol == BW_TCP || flow->protocol == BW_UDP));
	else if (!(flow->flags & (BW_FLOW_ECHO | BW_FLOW_ECHO_REPLY)))
		assert(!flow->src_port && !flow->dst_port);
	if (flow->family == BW_IPV4)
		assert(!flow->src.word[1] && !bw_addr_low(&flow->src));
	else
		assert(!bw_addr_is_mapped(&flow->src) || bw_flow_is_mixed(flow));
}

/* The same IP packet means the same behind any number of VLAN tags. */
static void check_wrapped(const uint8_t *data, size_t size, const struct parsed *bare, size_t tags)
{
	const size_t type_at = 2 * (size_t)ETH_ALEN + tags * BW_VLAN_BYTES;
	const uint16_t type = bpf_htons(data[0] >> 4 == 4 ? ETH_P_IP : ETH_P_IPV6);
	AUTO_FREE uint8_t *frame = must_calloc(type_at + sizeof(type) + size, 1);
	struct parsed wrapped;

	for (size_t at = 2 * (size_t)ETH_ALEN; at < type_at; at += BW_VLAN_BYTES)
		frame[at] = ETH_P_8021Q >> 8;
	memcpy(mempcpy(frame + type_at, &type, sizeof(type)), data, size);
	wrapped = parse(frame, type_at + sizeof(type) + size, true);
	check_same(&wrapped, &bare->flow);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct parsed ethernet = parse(data, size, true), bare = parse(data, size, false);

	if (ethernet.result == BW_PARSE_IP)
		check_flow(&ethernet.flow);
	if (bare.result == BW_PARSE_IP) {
		check_flow(&bare.flow);
		check_wrapped(data, size, &bare, data[size - 1] % 4);
		check_wrapped(data, size, &bare, size);
	}
	return 0;
}
