/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The one entry parser, under every form of list. Each function reads from the start of a slice
 * and leaves the rest for its caller to judge.
 */
#pragma once

#include "lists/block.h"
#include "lists/entry.h"

/* No branch depends on an octet's width, which a processor cannot predict. */
static ALWAYS_INLINE bool scan_ipv4(struct slice *text, uint32_t *addr)
{
	const char *const at = text->at;
	const block_t block = block_at(at);
	uint32_t stops = ~block_bits((block >= '0') & (block <= '9')) | block_past_end(*text);
	const uint32_t dots = block_bits(block == '.') & ~block_past_end(*text);
	const uint32_t all_stops = stops;
	uint32_t start = 0, value = 0, too_large = 0;

	if (!(dots & 0xe))
		return false;
#pragma GCC unroll 4
	for (unsigned int i = 0; i < 4; i++) {
		const uint32_t stop = __builtin_ctz(stops), digits = stop - start;
		uint32_t bytes;

		if (digits - 1 > 2 || (i == 3 && (all_stops ^ stops) & ~dots))
			return false;
		/* Hundreds, tens and units go to bytes 1, 2 and 3, and one product sums them. */
		memcpy(&bytes, at + start, sizeof(bytes));
		bytes = (le32toh(bytes) & 0x0f0f0f) << ((32 - 8 * digits) & 31);
		value = value << 8 | bytes * (100 << 16 | 10 << 8 | 1) >> 24;
		too_large |= 0x020505 - __builtin_bswap32(bytes);
		stops &= stops - 1;
		start = stop + 1;
	}
	if (too_large >> 31)
		return false;
	text->at += start - 1;
	*addr = value;
	return true;
}

bool scan_ipv6(struct slice *text, struct bw_addr *addr);

/* Takes an address of either family. */
static inline bool scan_skip_address(struct slice *text)
{
	return scan_ipv4(text, &(uint32_t){ 0 }) || scan_ipv6(text, &(struct bw_addr){ { 0 } });
}

/* A decimal number of at most @max. */
static inline bool scan_number(struct slice *text, uint32_t max, uint32_t *number)
{
	const char *at = text->at;
	uint64_t value = 0;

	while (at < text->end && is_digit(*at) && value <= max)
		value = value * 10 + (*at++ - '0');
	if (at == text->at || value > max)
		return false;
	text->at = at;
	*number = value;
	return true;
}

/* "80", "1000-2000" or "*". This and the functions below return as entry_parse(). */
const char *scan_ports(struct slice *text, uint16_t *first, uint16_t *last);

/* "tcp" or "udp", in either case, or else 0. */
uint32_t scan_protocol(struct slice *text);

struct scanned {
	struct entry entry;
	bool masked; /* host bits were cleared */
};

/* An address, a prefix, or a range. */
const char *scan_span(struct slice *text, struct scanned *out);

/* Whether @text starts with what may stand for a range's dash, such as "to". */
bool scan_starts_range_word(struct slice text);

/* A quick test that every address passes: a dot or a colon comes early. */
static inline bool scan_may_be_address(struct slice text)
{
	const block_t block = block_at(text.at);

	return block_bits((block == '.') | (block == ':')) & ~block_past_end(text) & 0x3f;
}

/* The same, or a flow entry. */
const char *scan_entry(struct slice *text, struct scanned *out);

/*
 * An entry as lists publish it: a host may have a port, which is dropped, and brackets. It may be
 * defanged, or end in octets of *.
 */
const char *scan_published(struct slice *text, struct scanned *out);

/* The last two of those, from @start, where scan_published() found no address. */
const char *scan_disguised(struct slice *text, const char *start, struct scanned *out);

/* Each fails unless it reads all of @text. */
const char *scan_whole_span(struct slice text, struct scanned *out);
const char *scan_whole_published(struct slice text, struct scanned *out);

/* Each widens the host in @out to its network. A dotted @netmask is IPv4's alone. */
const char *scan_apply_length(struct scanned *out, uint32_t length);
const char *scan_apply_netmask(struct scanned *out, uint32_t netmask);

/* "192.0.2", "192.0.2." or "192.0.2.*", for every address that starts so. */
bool scan_leading_octets(struct slice *text, struct scanned *out);

/* What a spreadsheet or a data frame puts after a whole number. */
static inline bool is_zero_fraction(struct slice text)
{
	return slice_is(text, ".0") || slice_is(text, ".00");
}

static inline struct slice whole_part(struct slice text)
{
	const struct slice whole = slice_before(text, '.');

	return is_zero_fraction((struct slice){ whole.end, text.end }) ? whole : text;
}

/* An address written as one decimal number, which is all of @text. */
bool scan_integer(struct slice text, struct scanned *out);

/* Whether an address stands anywhere in @text, which needs no padding. */
bool scan_mentions_address(struct slice text);

/* Whether @text starts as an address does, even a damaged one. */
bool scan_resembles_address(struct slice text);

extern const char scan_not_an_address[];
extern const char scan_trailing_text[];
