// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "support/spacing.h"

#include <arpa/inet.h>

#include "filter/hash.h"

#define FIRST_ADDRESS 0x2d000000
#define FEW_SHARE 20
#define RUN 3000

const struct spacing spacings[SPACINGS] = {
	{ 300000, 3, 32 },
	{ 3000, 1024, 24 },
	{ 30000, 20, 30 },
};

void spacing_load(const struct spacing *spacing)
{
	scenario_run(
		"awk 'BEGIN { for (a = 0; a < %u; a += %u) "
		"printf \"45.%%d.%%d.%%d/%u\\n\", a / 65536, a / 256 %% 256, a %% 256 }' >spaced",
		spacing->count * spacing->gap, spacing->gap, spacing->length);
	scenario_run("head -n %u spaced >few && bloomwall load --force few spaced",
		     spacing->count / FEW_SHARE);
}

static uint32_t key_offset(const struct spacing *spacing, uint32_t index)
{
	return bw_hash_ipv4(index, 1) % spacing->count * spacing->gap +
	       (index / RUN % 2 ? bw_hash_ipv4(index, 2) % spacing->gap : 0);
}

__be32 spacing_key(const struct spacing *spacing, uint32_t index)
{
	return htonl(FIRST_ADDRESS + key_offset(spacing, index));
}

struct bloomwall_answer spacing_answer(const struct spacing *spacing, uint32_t index)
{
	const uint32_t offset = key_offset(spacing, index);
	const bool among_few = offset / spacing->gap < spacing->count / FEW_SHARE;

	if (offset % spacing->gap >> (32 - spacing->length))
		return (struct bloomwall_answer){ BLOOMWALL_CLEAR, 0, 0 };
	return (struct bloomwall_answer){ BLOOMWALL_BLOCKED, 0, among_few ? 1 : 2 };
}
