/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A stable radix sort, several times faster than qsort() on the millions of keys in a list. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define SORT_DIGIT_BITS 11
#define SORT_DIGITS 3

/*
 * Sorts @vec, whose items are @size bytes, by the 32-bit word at @offset in each. To sort by
 * several words, start with the least significant. Inlined, so that @size is a constant to
 * memcpy().
 */
static inline __attribute__((always_inline)) void sort_by_word(struct vec *vec, size_t size,
							       size_t offset)
{
	const uint32_t mask = (1U << SORT_DIGIT_BITS) - 1;
	uint32_t place[SORT_DIGITS][1U << SORT_DIGIT_BITS] = { { 0 } }, word = 0;
	const size_t count = vec->count;
	AUTO_FREE char *spare = NULL;

	if (count < 2)
		return;
	for (size_t i = 0; i < count; i++) {
		memcpy(&word, (const char *)vec->items + i * size + offset, sizeof(word));
		for (unsigned int digit = 0; digit < SORT_DIGITS; digit++)
			place[digit][word >> digit * SORT_DIGIT_BITS & mask]++;
	}
	for (unsigned int digit = 0; digit < SORT_DIGITS; digit++) {
		const unsigned int shift = digit * SORT_DIGIT_BITS;
		char *from = vec->items;
		uint32_t before = 0;

		if (place[digit][word >> shift & mask] == count)
			continue;
		for (uint32_t value = 0; value <= mask; value++) {
			before += place[digit][value];
			place[digit][value] = before - place[digit][value];
		}
		if (!spare)
			spare = must_calloc(count, size);
		for (size_t i = 0; i < count; i++) {
			memcpy(&word, from + i * size + offset, sizeof(word));
			memcpy(spare + place[digit][word >> shift & mask]++ * size, from + i * size,
			       size);
		}
		vec->items = spare;
		vec->capacity = count;
		spare = from;
	}
}
