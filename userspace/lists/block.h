/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Looking at 16 bytes of a padded slice at once, with no branch on what they are. */
#pragma once

#include <endian.h>
#include <stdint.h>

#include "lists/slice.h"

typedef signed char block_t __attribute__((vector_size(SLICE_PADDING)));

static inline block_t block_at(const char *at)
{
	block_t block;

	memcpy(&block, at, sizeof(block));
	return block;
}

/* One bit for each byte of which a comparison is true. */
static inline uint32_t block_bits(block_t truths)
{
#ifdef __SSE2__
	return __builtin_ia32_pmovmskb128((char __attribute__((vector_size(16))))truths);
#else
	uint64_t halves[2];

	truths &= 1;
	memcpy(halves, &truths, sizeof(halves));
	return le64toh(halves[0]) * 0x0102040810204080 >> 56 |
	       le64toh(halves[1]) * 0x0102040810204080 >> 56 << 8;
#endif
}

/* The bits of the bytes that lie past the end of @text, or of its first block. */
static inline uint32_t block_past_end(struct slice text)
{
	return ~0U << (slice_length(text) < sizeof(block_t) ? slice_length(text) : sizeof(block_t));
}

/* The first @a or @b in @text, or its end. */
static inline const char *block_find(struct slice text, char a, char b)
{
	for (; text.at < text.end; text.at += sizeof(block_t)) {
		const block_t block = block_at(text.at);
		const uint32_t found =
			block_bits((block == (signed char)a) | (block == (signed char)b));

		if (found) {
			text.at += __builtin_ctz(found);
			break;
		}
	}
	return text.at < text.end ? text.at : text.end;
}

/* As take_word(). */
static inline struct slice block_take_word(struct slice *text)
{
	const struct slice word = { text->at, block_find(*text, ' ', '\t') };

	text->at = word.end;
	take_blanks(text);
	return word;
}
