/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A limit as the operator states it, and its text. docs/under-attack.md describes the keys. */
#pragma once

#include <stdio.h>

#include "limit/layout.h"
#include "limit/traffic.h"
#include "lists/list.h"

/* "limit-NAME" has to fit where a ban names its owner. */
#define LIMIT_NAME_MAX 56

#define TOO_MANY_LIMITS "there can be at most 16 limits"

/* Who shares one budget, from the fewest to the most. */
enum limit_sharers {
	PER_HOST,
	PER_PREFIX,
	PER_DESTINATION,
	PER_ALL,
};

struct limit_per {
	uint32_t sharers;	      /* enum limit_sharers */
	uint16_t length[BW_FAMILIES]; /* with PER_PREFIX */
};

struct limit_amount {
	uint64_t count;
	uint64_t in_bits; /* 0: it counts packets */
};

struct limit_rate {
	struct limit_amount amount;
	uint64_t seconds; /* 0: not stated */
};

struct limit_ports {
	uint64_t count; /* 0: every packet */
	struct port_range range[LIST_PORTS_MAX];
};

/* Equal limits have equal bytes. All zero has every default. */
struct limit {
	char name[BW_NAME_BYTES];
	struct limit_rate rate;
	struct limit_amount burst; /* none: one period's worth */
	struct limit_per per;
	uint64_t regulars; /* nanoseconds, as is @ban */
	uint64_t ban;
	struct limit_ports ports;
	struct limit_ports source_ports;
	struct bw_zone interfaces;
	uint32_t traffic; /* enum bw_traffic */
	uint16_t zone;	  /* of @interfaces; only an image sets it */
	bool count_only;
	bool bogons;
};

/* Each of these returns NULL, or a static phrase that says what is wrong. */
const char *traffic_parse(const char *text, uint32_t *traffic);
const char *limit_rate_parse(const char *text, struct limit_rate *rate);
const char *limit_burst_parse(const char *text, struct limit_amount *burst);
const char *limit_per_parse(const char *text, struct limit_per *per);
const char *limit_ports_parse(const char *text, struct limit_ports *ports); /* it adds to them */

/* Why the settings of @limit are incomplete or do not go together, or NULL. */
const char *limit_conflict(const struct limit *limit);

/* The packets or bits that a whole budget holds. */
static inline uint64_t limit_burst(const struct limit *limit)
{
	return limit->burst.count ?: limit->rate.amount.count;
}

/* The bits of an address that those who share a budget have in common. */
unsigned int limit_prefix_length(const struct limit *limit, enum bw_family family);

/* Calls @take for each key that differs from its default, with a one-word value that parses back.
 */
typedef void limit_key_taker(const char *key, const char *value, void *context);
void limit_for_each_key(const struct limit *limit, limit_key_taker *take, void *context);

/* As a section of the configuration. */
void limit_print(FILE *out, const struct limit *limit);

/* "traffic=syn rate=10/m ban=10m". Free the result. */
char *limit_describe(const struct limit *limit);

static inline bool limit_equal(const struct limit *a, const struct limit *b)
{
	return !memcmp(a, b, sizeof(*a));
}

/* One with only a name stands for the removal of its namesake. */
static inline bool limit_is_removal(const struct limit *limit)
{
	return !limit->traffic;
}

/* These take arrays of struct limit. Putting one replaces its namesake. */
struct limit *limits_find(const struct vec *limits, const char *name);
void limits_put(struct vec *limits, const struct limit *limit);
void limits_remove(struct vec *limits, const char *name);
bool limits_equal(const struct vec *a, const struct vec *b);

/* Into the order in which they apply. */
void limits_sort(struct vec *limits);
