// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/live_keys.h"

#include <sys/param.h>

struct bw_live_key live_prefix_key(const struct bw_addr *addr, uint32_t kind, unsigned int length)
{
	return bw_live_prefix_key(addr, kind, (length - 1) / 32, 1U << -length % 32);
}

/* How many host bits the next prefix has. The table has no key for /0. */
static unsigned int widest_prefix(u128 first, u128 last, enum bw_family family)
{
	const u128 host = widest_host_bits(first, last) & prefix_host_bits(1, family);

	return __builtin_popcountll((uint64_t)host) + __builtin_popcountll((uint64_t)(host >> 64));
}

static void add_prefixes(const struct entry *entry, struct live_keys *keys)
{
	const enum bw_family family = entry->family;
	const uint32_t kind = (entry->scope.protocol ? BW_LIVE_RULES : BW_LIVE_PREFIX) + family;
	const u128 last = addr_number(&entry->src.last, family);

	for (u128 first = addr_number(&entry->src.first, family);; first++) {
		const unsigned int bits = widest_prefix(first, last, family);
		const struct bw_flow start = { .src = addr_from_number(first, family) };

		keys->key[keys->count++] =
			bits || entry->scope.protocol ?
				live_prefix_key(&start.src, kind, family_bits(family) - bits) :
				bw_live_flow_key(&start, BW_LIVE_HOST + family);
		first |= ((u128)1 << bits) - 1;
		if (first == last)
			return;
	}
}

/* A banned tuple gets a second key, which a packet that hides its ports will find. */
static void add_key(const struct ban *ban, struct live_keys *keys)
{
	struct bw_flow flow = entry_to_flow(&ban->entry);
	const uint32_t kind = (flow.protocol ? BW_LIVE_TUPLE : BW_LIVE_HOST) + flow.family;

	keys->key[keys->count++] = bw_live_flow_key(&flow, kind);
	flow.flags = BW_FLOW_HIDES_PORTS;
	if (flow.protocol && ban->list == BW_LIVE_BAN)
		keys->key[keys->count++] = bw_live_flow_key(&flow, kind);
}

void live_keys_of(const struct ban *ban, struct live_keys *keys)
{
	keys->count = 0;
	if (entry_is_key(&ban->entry)) {
		add_key(ban, keys);
		return;
	}
	for (enum bw_family family = BW_IPV4; family < BW_FAMILIES; family++) {
		if (entry_has_family(&ban->entry, family)) {
			const struct entry own = entry_for_family(&ban->entry, family);

			add_prefixes(&own, keys);
		}
	}
}
