/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The one entry parser, under every form of list. Each function reads from the start of a slice
 * and leaves the rest for its caller to judge.
 */
#pragma once

#include <endian.h>

#include "lists/entry.h"
#include "lists/slice.h"

/* One bit for each of the 8 bytes at @at that is not a digit. */
static inline uint32_t scan_non_digits(const char *at)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t bytes;

	memcpy(&bytes, at, sizeof(bytes));
	bytes = le64toh(bytes) ^ ones * '0';
	bytes |= (bytes & ones * 0x7f) + ones * (0x80 - 10);
	return (bytes & ones * 0x80) * 0x0002040810204081 >> 56;
}

/* The value of the 1 to 3 digits at @at. */
static inline uint32_t scan_octet(const char *at, uint32_t digits)
{
	uint32_t bytes;

	memcpy(&bytes, at, sizeof(bytes));
	/* Hundreds, tens and units go to bytes 1, 2 and 3, and one product sums them at bit 32. */
	bytes = (le32toh(bytes) & 0x0f0f0f) << ((32 - 8 * digits) & 31);
	return (uint32_t)((bytes & 0xff00ff00) * (100ULL << 24 | 1 << 8) >> 32 & 0x3ff) +
	       (bytes >> 16 & 0xff) * 10;
}

/* No branch depends on an octet's width, which a processor cannot predict. */
static inline __attribute__((always_inline)) bool scan_ipv4(struct slice *text, uint32_t *addr)
{
	const char *const at = text->at;
	const size_t length = slice_length(*text);
	uint32_t stops = scan_non_digits(at) | scan_non_digits(at + 8) << 8 |
			 ~0U << (length < 16 ? length : 16);
	uint32_t start = 0, value = 0, octets = 0, wrong = 0;

#pragma GCC unroll 4
	for (unsigned int i = 0; i < 4; i++) {
		const uint32_t stop = __builtin_ctz(stops), digits = stop - start;
		uint32_t octet;

		if (digits - 1 > 2)
			return false;
		octet = scan_octet(at + start, digits);
		octets |= octet;
		value = value << 8 | octet;
		if (i < 3)
			wrong |= at[stop] ^ '.';
		stops &= stops - 1;
		start = stop + 1;
	}
	if (wrong || octets > 255 || start - 1 > length)
		return false;
	text->at += start - 1;
	*addr = value;
	return true;
}

bool scan_ipv6(struct slice *text, struct bw_addr *addr);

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

/* The parts of scan_span() that are not worth inlining. */
const char *scan_ipv6_span(struct slice *text, struct scanned *out);
const char *scan_span_end(struct slice *text, struct scanned *out);

/* An address, a prefix, or a range. */
static inline __attribute__((always_inline)) const char *scan_span(struct slice *text,
								   struct scanned *out)
{
	uint32_t addr;
	char next;

	if (!scan_ipv4(text, &addr))
		return scan_ipv6_span(text, out);
	out->entry.src = (struct bw_span){ { { addr } }, { { addr } } };
	out->entry.scope = (struct bw_scope){ 0 };
	out->entry.family = BW_IPV4;
	out->masked = false;
	next = slice_peek(*text);
	return !next || next == ':' || next == ';' || next == ',' ? NULL : scan_span_end(text, out);
}

/* A quick test that every address passes: a dot or a colon comes early. */
static inline bool scan_may_be_address(struct slice text)
{
	for (size_t i = 0; i < slice_length(text) && i < sizeof("[2001"); i++)
		if (text.at[i] == '.' || text.at[i] == ':')
			return true;
	return false;
}

/* The same, or a flow entry. */
const char *scan_entry(struct slice *text, struct scanned *out);

/*
 * An entry as lists publish it: a host may have a port, which is dropped, and brackets. It may be
 * defanged, or end in octets of *.
 */
const char *scan_published(struct slice *text, struct scanned *out);

/* Each fails unless it reads all of @text. */
const char *scan_whole_span(struct slice text, struct scanned *out);
const char *scan_whole_published(struct slice text, struct scanned *out);

/* Each widens the host in @out to its network. A dotted @netmask is IPv4's alone. */
const char *scan_apply_length(struct scanned *out, uint32_t length);
const char *scan_apply_netmask(struct scanned *out, uint32_t netmask);

/* "192.0.2", "192.0.2." or "192.0.2.*", for every address that starts so. */
bool scan_leading_octets(struct slice *text, struct scanned *out);

/* @text without the ".0" that a spreadsheet or a data frame puts after a whole number. */
static inline struct slice whole_part(struct slice text)
{
	struct slice rest = { slice_before(text, '.').end, text.end };
	const char *const point = rest.at;

	return take(&rest, ".0") && (slice_empty(rest) || slice_is(rest, "0")) ?
		       (struct slice){ text.at, point } :
		       text;
}

/* An address written as one decimal number, which is all of @text. */
bool scan_integer(struct slice text, struct scanned *out);

/* Whether an address stands anywhere in @text, which needs no padding. */
bool scan_mentions_address(struct slice text);

/* Whether @text starts as an address does, even a damaged one. */
bool scan_resembles_address(struct slice text);

extern const char scan_not_an_address[];
extern const char scan_trailing_text[];
