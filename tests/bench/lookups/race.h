/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Timing contenders that answer the same IPv4 keys, in turns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "client/bloomwall.h"

struct runner {
	const char *name;
	void (*run)(uint32_t keys); /* answers that many of the keys */
	uint32_t keys;		    /* a round */
};

/* Prints a JSON line for each runner, with its nanoseconds a key in each round. */
void race(const char *work, const char *load, const struct runner *runners, size_t count);

void race_print(const char *work, const char *load, const char *contender, const double *ns,
		size_t rounds);

uint32_t race_random(void);

/* Host @index of a million that race_load_hosts() loads, or from there on an absent one. */
#define RACE_HOSTS 1000000
uint32_t race_host(uint32_t index);
void race_load_hosts(void);

/*
 * The keys of the race, and the library on the loaded filter as a runner,
 * RACE_BURST keys a call.
 */
#define RACE_KEYS (1U << 22)
#define RACE_BURST 1024
extern struct in_addr race_keys[RACE_KEYS];
struct bloomwall *race_library(void);
void race_run_library(uint32_t keys);

/* Whether a list holds key @index, by the library's batch. Ask in order, from 0. */
bool race_is_listed(uint32_t index);

void race_give_up(const char *what) __attribute__((noreturn));

/* Exits with a message unless @condition holds. */
static inline void race_require(int condition, const char *what)
{
	if (!condition)
		race_give_up(what);
}
