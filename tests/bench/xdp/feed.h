/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the benchmark's programs in BPF and in userspace agree on. */
#pragma once

#include <linux/types.h>

/* More sources than any cache holds, so that no table looks hotter than it would be. */
#define FEED_SOURCES (1U << 22)

/* The copies that `fan_out` makes of each packet. */
#define FEED_COPIES 64

enum feed_kind {
	FEED_IPV4,
	FEED_IPV6,
	FEED_TUPLE, /* IPv4 source, destination, and both ports */
};

struct race_setup {
	enum feed_kind kind;
	__u32 trie_too; /* the hash map has the hosts, and the trie is asked after it */
};

/* The words that one source takes. It is also the key of the peers' maps. */
static inline __u32 feed_words(enum feed_kind kind)
{
	return kind == FEED_IPV4 ? 1 : kind == FEED_IPV6 ? 4 : 3;
}

struct feed {
	__u32 next;
	__be32 word[FEED_SOURCES * 4];
};
