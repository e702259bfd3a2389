/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The keys of the live table that an entry comes to. */
#pragma once

#include "bans/ban.h"

/* An IPv6 range takes up to two prefixes of each length. */
#define LIVE_KEYS_MAX 254

struct live_keys {
	unsigned int count;
	struct bw_live_key key[LIVE_KEYS_MAX];
};

/* A packet looks for at most one of them. */
void live_keys_of(const struct ban *ban, struct live_keys *keys);

/* @kind is BW_LIVE_PREFIX or BW_LIVE_RULES plus the family, and @length is at least 1. */
struct bw_live_key live_prefix_key(const struct bw_addr *addr, uint32_t kind, unsigned int length);
