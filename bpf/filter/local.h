/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The local blocks: private, loopback and link-local space, which feeds list and hosts live in. */
#pragma once

#include "flow.h"

/* X(family, first word, prefix length). The words after the first are zero in all of them. */
#define BW_LOCAL_BLOCKS(X)           \
	X(BW_IPV4, 0x00000000U, 8)   \
	X(BW_IPV4, 0x0a000000U, 8)   \
	X(BW_IPV4, 0x64400000U, 10)  \
	X(BW_IPV4, 0x7f000000U, 8)   \
	X(BW_IPV4, 0xa9fe0000U, 16)  \
	X(BW_IPV4, 0xac100000U, 12)  \
	X(BW_IPV4, 0xc0a80000U, 16)  \
	X(BW_IPV6, 0x00000000U, 127) \
	X(BW_IPV6, 0xfc000000U, 7)   \
	X(BW_IPV6, 0xfe800000U, 10)

BW_INLINE bool bw_local_block_holds(const struct bw_addr *addr, __u32 word, __u32 length)
{
	if (length <= 32)
		return !((addr->word[0] ^ word) >> (32 - length));
	return bw_addr_high(addr) == (__u64)word << 32 && !(bw_addr_low(addr) >> (128 - length));
}

BW_INLINE bool bw_addr_is_local(const struct bw_addr *addr, __u8 family)
{
	bool local = false;

#define BW_TEST_BLOCK(block_family, word, length) \
	local |= family == (block_family) && bw_local_block_holds(addr, word, length);
	BW_LOCAL_BLOCKS(BW_TEST_BLOCK)
#undef BW_TEST_BLOCK
	return local;
}
