/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The image: what one BPF array map, or one filter file, holds. docs/architecture.md explains it.
 *
 * It is an array of 64-byte lines that starts with a header page. Parts refer to each other by line
 * number, and line 0 stands for "no such part".
 */
#pragma once

#include "flow.h"

#define BW_IMAGE_MAGIC 0x4c41574d4f4f4c42ULL /* "BLOOMWAL" on a little-endian machine */
#define BW_IMAGE_VERSION 4

#define BW_LINE_BYTES 64
#define BW_LINE_BITS 512
#define BW_PAGE_LINES 64
#define BW_PAGE_BYTES 4096
#define BW_IMAGE_LINES_MAX (1U << 29)

#define BW_LISTS_MAX 1000
#define BW_NAME_BYTES 96
#define BW_ZONES_MAX 29

/* With this in an interface's index, @zones_off gives the zones that are in force beneath it. */
#define BW_BENEATH (1U << 31)
#define BW_TEXT_BYTES_MAX 4096

/* The bounds of the lookup's loops. The builder keeps every image within them. */
#define BW_WIDE_LINES 8
#define BW_TREE4_DEPTH 6
#define BW_TREE6_DEPTH 32
#define BW_TREE_WORDS_MAX (1U << 25)
#define BW_RULES_MAX BW_PAGE_LINES
#define BW_APPROX_LINES_MAX 4

/* Keys that are hashed whole. Hosts and tuples each come in the order of enum bw_family. */
enum bw_kind {
	BW_HOST4,
	BW_HOST6,
	BW_TUPLE4,
	BW_TUPLE6,
	BW_TEXT,
	BW_KINDS,
};

/* Each kind has a table. Two more hold tuples' addresses, for packets that hide their ports. */
#define BW_PAIRS4 BW_KINDS
#define BW_TABLES (BW_PAIRS4 + BW_FAMILIES)

/* A list's mode: two bits that combine. */
enum bw_mode {
	BW_MODE_DROP = 0,
	BW_MODE_INBOUND = 1 << 0,
	BW_MODE_COUNT = 1 << 1,
	BW_MODES = 4,
};

/* Which address of a packet a list judges. */
enum bw_match {
	BW_MATCH_SOURCE,
	BW_MATCH_DESTINATION,
	BW_MATCH_BOTH,
	BW_MATCHES,
};

/* The Bloom filter before the exact tables: a key sets BW_BLOOM_HASHES bits of one 32-bit word. */
#define BW_BLOOM_HASHES 3
struct bw_bloom {
	__u32 line;
	__u32 words;
};

/* The filter of approx.h. A key sets @hashes bits, spread over @key_lines of its @lines. */
struct bw_approx {
	__u32 kinds; /* bit n: it holds keys of enum bw_kind n */
	__u32 line;
	__u32 lines;
	__u32 line_bits; /* in use: all, unless it is @scattered */
	__u16 hashes;
	__u8 key_lines;
	__u8 scattered; /* 1: it has the layout of scatter.h, and no rows */
	__u32 rows;	/* in each of @key_lines banks */
	__u64 keys;
};

/* An exact table. See table.h. */
struct bw_table {
	__u32 line;
	__u32 buckets;
	__u32 class_bits;
	__u32 keys;
};

/*
 * The table of IPv4 hosts has two halves of one-word buckets, and a host is in its bucket of one of
 * them. A word has @count lanes. Each holds a class above the low bits of the hash, its rest.
 */
struct bw_lanes {
	__u32 factor[2]; /* odd; of each half's hash */
	__u64 ones;	 /* the lowest bit of each lane */
	__u64 rests;	 /* the bits of all rests */
	__u64 carries;	 /* the lowest bit of each class */
	__u64 gather;	 /* a product with this has the sum of all lanes at its top */
	__u32 rest_mask;
	__u32 class_mask;
	__u32 class_shift;
	__u32 count;
};

/*
 * A directory of 2^(32 - @shift) references, indexed by the top bits of the address. Its grids
 * follow it, and the two take @words references together.
 */
struct bw_tree {
	__u32 line;
	__u32 shift;
	__u32 words;
};

/*
 * A class says who holds a key. Class 0 is nobody. Classes 1 to @plain are that list, without
 * conditions. A higher class is the chain of rules at line @line + (class - @plain - 1).
 */
struct bw_classes {
	__u32 plain;
	__u32 line;
};

/* Prefixes and ranges of both families, as disjoint intervals that each carry a class. */
struct bw_ranges {
	struct bw_tree tree[BW_FAMILIES];
	struct bw_classes classes;
};

/*
 * The entries that name a protocol have trees of their own, which most packets need not walk. Each
 * such entry sets the bits of its source ports or of its destination ports, modulo BW_PORT_BITS.
 */
#define BW_PORT_BITS 256
struct bw_scoped {
	struct bw_tree tree[BW_FAMILIES];
	__u32 src_ports[BW_PORT_BITS / 32];
	__u32 dst_ports[BW_PORT_BITS / 32];
};

/* A few runs of addresses, each with first words from @first to @first + @width. */
#define BW_BANDS_MAX 4
struct bw_bands {
	__u32 count;
	__u32 first[BW_BANDS_MAX];
	__u32 width[BW_BANDS_MAX];
};

/* An array of records for the tools. No lookup reads one. */
struct bw_extent {
	__u32 line;
	__u32 count;
};

/* A list's `exempt`: addresses on our side, to whose packets it does not apply. */
#define BW_EXEMPT_MAX 64
struct bw_exempt {
	__u32 count;
	struct {
		struct bw_span span;
		__u32 family;
	} range[BW_EXEMPT_MAX];
};

/* All zero if no list has `exempt`. */
struct bw_exemptions {
	struct bw_tree tree[BW_FAMILIES]; /* by address: bit n if zone n is off for it */
	struct bw_extent zones;		  /* struct bw_exempt, from zone 1 */
	__u64 digest;			  /* of @zones */
};

struct bw_header {
	__u64 magic;
	__u32 version;
	__u32 lines; /* in use; the map may be larger */
	__u64 seed;
	struct bw_bloom bloom;
	struct bw_ranges ranges; /* its classes serve the exact tables and @scoped too */
	__u32 hosts_settled;	 /* 1: the class of a host includes the ranges that hold it */
	struct bw_extent zones;	 /* struct bw_zone, from zone 1 */
	struct bw_table table[BW_TABLES];
	struct bw_scoped scoped;
	struct bw_extent lists; /* struct bw_list_info */
	__u32 portless;		/* 1: no rule of @ranges.classes names a protocol */
	struct bw_approx approx;
	__u64 checksum;	      /* in a file: XXH3-64 of the image, with this field zero */
	__u64 built;	      /* seconds since the epoch */
	__u32 portable_lines; /* where the host's own parts begin */
	__u32 pilots_line;    /* not 0: the table of BW_HOST4 has slots, and no lanes */
	__u64 salt[3];	      /* odd: see bw_key_salted() */
	struct bw_lanes lanes;
	/* In lines: an image of its own, with the lists that judge destinations, mirrored. */
	struct bw_extent destinations;
	struct bw_exemptions exempt;

	/* The rest belongs to one host. It is set at each load, and is zero in a file. */
	__u64 generation;
	struct bw_ranges allow;		    /* its lists are enum bw_allowance */
	struct bw_extent allowances;	    /* what @allow was built from */
	struct bw_extent allowance_sources; /* the strings that those name */
	__u16 counter[1024];	 /* each list's index in the counters map; lists start at 1 */
	struct bw_extent limits; /* struct limit, for the loader */
	/* Where an allowance overlaps a list. A listed source elsewhere needs no look at @allow. */
	struct bw_bands overruled[BW_FAMILIES];
	struct bw_tree zones_off; /* by interface index: bit n if it is outside zone n */
};

BW_INLINE bool bw_has_port_rules(const struct bw_header *header)
{
	return header->ranges.classes.line && !header->portless;
}

enum bw_allowance {
	BW_ALLOW_LISTED = 1, /* the allowlist: wins over lists and bans */
	BW_ALLOW_SPARED,     /* the host's gateways and the like: wins over lists */
};

struct bw_count {
	__u64 packets;
	__u64 bytes;
};

/* Two lines. */
struct bw_list_info {
	char name[BW_NAME_BYTES];
	__u64 entries;
	__u32 mode;
	__u16 zone; /* 0: it applies on every interface, and exempts nobody */
	__u8 match; /* enum bw_match */
	__u8 inverted;
	struct bw_count baseline; /* what its counter read when the list got it */
};

/*
 * Where the Bloom filter is small, each IPv4 host has a slot of its own instead, which takes more
 * room and half the instructions. For each Bloom word, a 16-bit pilot says how to hash its hosts.
 */
struct bw_host4_slot {
	__u32 addr;
	__u32 class;
};

/* Names of interfaces and globs, with one space between two. */
struct bw_zone {
	char patterns[2 * BW_LINE_BYTES];
};

/* Keys but IPv4 hosts. @rest completes a key of up to 16 bytes, and says where a longer one is
 * stored. */
#define BW_WIDE_SLOTS 4
struct bw_wide_bucket {
	__u64 slot[BW_WIDE_SLOTS];
	__u64 rest[BW_WIDE_SLOTS];
};

/*
 * A reference is one of:
 *
 *   class << 2
 *   a grid: offset << 7 | shift << 2 | 2. Only a directory holds these. A grid is an array of
 *           references, @offset words into the directory, that the address's next 32 - @shift bits
 *           index.
 *   a node: line << 3 | word << 1 | 1. It divides that word of the address: ref[i] serves the
 *           values up to last[i].
 */
#define BW_NODE_WAYS 8
struct bw_node {
	__u32 last[BW_NODE_WAYS];
	__u32 ref[BW_NODE_WAYS];
};

/* Which of a source's packets an entry means. Protocol 0 is all of them, whatever the rest says. */
struct bw_scope {
	struct bw_span dst;
	__u16 src_port_first;
	__u16 src_port_last;
	__u16 dst_port_first;
	__u16 dst_port_last;
	__u32 protocol;
};

/* A list that holds a key on conditions. A chain of rules never crosses a page. */
struct bw_rule {
	struct bw_scope scope;
	__u16 list;
	__u8 mode;
	__u8 allows; /* a packet that hides its ports gets no benefit of the doubt from it */
	__u64 hits;  /* if not 0, the chain from here has one zone and no scope, and gives these */
	__u16 more;  /* the chain goes on in the next line */
	__u16 zone;  /* 0, or the zone of the interfaces on which it applies */
	__u32 tail;  /* in a chain's first rule: 0, or a class with more rules and no tail */
};

union bw_line {
	__u32 word[BW_LINE_BYTES / 4];
	__u64 row[BW_LINE_BYTES / 8];
	struct bw_wide_bucket wide;
	struct bw_node node;
	struct bw_rule rule;
	struct bw_flow tuple;
};

union bw_page {
	union bw_line line[BW_PAGE_LINES];
	struct bw_header header;
};

_Static_assert(sizeof(union bw_line) == BW_LINE_BYTES, "a line outgrew the cache line");
_Static_assert(sizeof(union bw_page) == BW_PAGE_BYTES, "the header outgrew its page");
_Static_assert(offsetof(struct bw_header, generation) == 472, "the format of filter files changed");
