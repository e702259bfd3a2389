/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* cmocka, the size of a run, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "lists/addr.h"

/* @small with BLOOMWALL_TEST_SMALL=1, for emulated guests; @soak with BLOOMWALL_TEST_SOAK=1. */
size_t sized(size_t small, size_t usual, size_t soak);

/* BLOOMWALL_TEST_SEED=N changes every sequence. */
void random_seed(uint64_t seed);
uint64_t random_word(void);
uint64_t random_below(uint64_t bound);

/* Both ends are included. */
u128 random_between(u128 first, u128 last);

static inline bool one_in(uint64_t count)
{
	return !random_below(count);
}

#define random_of(array) ((array)[random_below(ARRAY_SIZE(array))])

/* Returns just after bw_now() has passed @time. */
void sleep_until(uint64_t time);

/*
 * Everything on stdout and stderr between the two goes to the string, which lasts
 * until the next.
 */
void capture_begin(void);
const char *capture_end(void);
