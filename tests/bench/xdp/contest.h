/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The driver and the peers, loaded for one kind of key. */
#pragma once

#include <bpf/libbpf.h>

#include "bench/xdp/feed.h"
#include "policy/load.h"

enum peer {
	PEER_XDP_FILTER = 1 << 0,
	PEER_HASH = 1 << 1,
	PEER_BLOOM = 1 << 2,
	PEER_TRIE = 1 << 3,
	PEER_TRIE_TOO = 1 << 4, /* behind the hash maps, for the prefixes */
	PEER_BLOOM_ALONE = 1 << 5,
};

struct contender {
	const char *name;
	int program;
};

#define CONTENDERS_MAX 8

struct contest {
	enum feed_kind kind;
	double rate; /* of false positives that the contenders may have */
	bool split;  /* the IP header lies beyond the linear area, which takes Linux 6.18 */
	struct bpf_object *object;
	struct bpf_object *xdp_filter;
	struct feed *feed;
	struct contender contenders[CONTENDERS_MAX]; /* the first is the empty program */
	size_t count;
};

/*
 * Fills the maps of @peers, an enum peer set, with the entries of @lists of the kind's family. Set
 * @contest's kind and rate first, and the rest to zero.
 */
void contest_open(struct contest *contest, const struct vec *lists, unsigned int peers);
void contest_close(struct contest *contest);

/* Loads an instance of its own, and enters it. $BLOOMWALL_PIN_DIR names it afterwards. */
void contest_add_bloomwall(struct contest *contest, const char *name, struct load_request request);

/* Leaves only the empty program and the contender that was added last. */
void contest_drop_peers(struct contest *contest);

void contest_set_source(struct contest *contest, uint32_t index, const struct bw_flow *flow);

/* Checks that the contenders agree, times them in turns, and prints a JSON line for each. */
void contest_race(const struct contest *contest, const char *work, const char *load);

/* The steps of a race. The last two return the last packet's action, and the seconds a packet. */
void contest_select(const struct contest *contest, int program);
uint32_t contest_run(const struct contest *contest, uint32_t packets);
double contest_time(const struct contest *contest, uint32_t packets);

#define FRAME_BYTES 64

/* A UDP packet to port 9, from 02:00:00:00:00:02 to 02:00:00:00:00:01. */
void contest_frame(enum feed_kind kind, uint8_t frame[FRAME_BYTES]);

int contest_program(const struct contest *contest, const char *name);

static inline enum bw_family feed_family(enum feed_kind kind)
{
	return kind == FEED_IPV6 ? BW_IPV6 : BW_IPV4;
}
