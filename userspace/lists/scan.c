// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/scan.h"

#include <sys/param.h>

#define IPV6_GROUPS 8
#define MAPPED_LENGTH 96

const char scan_not_an_address[] = "not an IP address";
const char scan_trailing_text[] = "other text runs into the entry";
static const char bad_length[] = "the prefix length is missing or too large";

/* Each hexadecimal digit's value plus one. */
static const uint8_t hex_digits[256] = {
	['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
	12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
};

static ALWAYS_INLINE uint32_t scan_group(struct slice *text)
{
	const char *const start = text->at;
	uint32_t value = 0, count = 0;

#pragma GCC unroll 4
	for (; count < 4; count++) {
		const uint32_t digit = hex_digits[(uint8_t)start[count]];

		if (!digit)
			break;
		value = value * 16 + digit - 1;
	}
	/* The padding may hold digits. */
	for (; count > slice_length(*text); count--)
		value >>= 4;
	text->at += count;
	return value;
}

static ALWAYS_INLINE bool scan_ipv6_number(struct slice *text, u128 *number)
{
	struct slice rest = { text->at, text->end };
	bool gap = take(&rest, "::");
	unsigned int groups = 0;
	u128 head = 0, tail = 0;

	for (bool due = false;;) {
		const char *const start = rest.at;
		uint32_t value = scan_group(&rest);
		const char next = slice_peek(rest);

		if (rest.at == start) {
			if (due)
				return false;
			break;
		}
		if (next == '.') {
			rest.at = start;
			if (!scan_ipv4(&rest, &value))
				return false;
			tail = tail << 32 | value;
			groups += 2;
			break;
		}
		tail = tail << 16 | value;
		if (++groups == IPV6_GROUPS || next != ':') {
			if (hex_digits[(uint8_t)next])
				return false;
			break;
		}
		rest.at++;
		due = gap || !take(&rest, ":");
		if (!due) {
			gap = true;
			head = tail << 16 * (IPV6_GROUPS - groups);
			tail = 0;
		}
	}
	if (gap ? groups >= IPV6_GROUPS : groups != IPV6_GROUPS)
		return false;
	*number = head | tail;
	text->at = rest.at;
	return true;
}

bool scan_ipv6(struct slice *text, struct bw_addr *addr)
{
	u128 number;

	if (!scan_ipv6_number(text, &number))
		return false;
	*addr = addr_from_number(number, BW_IPV6);
	return true;
}

static ALWAYS_INLINE bool scan_addr(struct slice *text, struct bw_addr *addr, uint32_t *family)
{
	uint32_t ipv4;

	if (scan_ipv4(text, &ipv4)) {
		*addr = (struct bw_addr){ { ipv4 } };
		*family = BW_IPV4;
		return true;
	}
	*family = BW_IPV6;
	return scan_ipv6(text, addr);
}

bool scan_resembles_address(struct slice text)
{
	const char *const start = text.at;
	struct slice rest = text;
	struct bw_addr addr;
	uint32_t number;

	if (scan_number(&rest, 9999, &number) && take(&rest, ".") &&
	    scan_number(&rest, 9999, &number) && take(&rest, "."))
		return true;
	if (scan_ipv6(&text, &addr))
		return true;
	scan_group(&text);
	return text.at - start == 4 && take(&text, ":") && hex_digits[(uint8_t)slice_peek(text)];
}

bool scan_mentions_address(struct slice text)
{
	const char *const dot = memmem(text.at, slice_length(text), "[.]", 3);

	if (dot && dot > text.at && is_digit(dot[-1]) && dot + 3 < text.end && is_digit(dot[3]))
		return true;
	for (const char *at = text.at; text.end - at >= (ptrdiff_t)strlen("1.2.3.4"); at++) {
		char padded[48 + SLICE_PADDING] = "";
		struct slice rest = { padded, padded + MIN(text.end - at, 48) };
		struct bw_addr addr;
		uint32_t family;

		if (!hex_digits[(uint8_t)*at] ||
		    (at > text.at && (is_digit(at[-1]) || is_letter(at[-1]) || at[-1] == '.')) ||
		    (!memchr(at, '.', strlen("192.")) && !memchr(at, ':', strlen("2001:"))))
			continue;
		memcpy(padded, at, slice_length(rest));
		if (scan_addr(&rest, &addr, &family) && !is_letter(slice_peek(rest)) &&
		    !(take(&rest, ".") && is_digit(slice_peek(rest))) &&
		    (family == BW_IPV4 || addr.word[0] >> 29))
			return true;
	}
	return false;
}

static ALWAYS_INLINE void set_host(struct scanned *out, struct bw_addr addr, enum bw_family family)
{
	out->entry.src.first = out->entry.src.last = addr;
	out->entry.scope = (struct bw_scope){ 0 };
	out->entry.family = family;
	out->masked = false;
}

bool scan_integer(struct slice text, struct scanned *out)
{
	enum bw_family family = BW_IPV4;
	u128 number = 0;

	if (!is_digit(slice_peek(text)))
		return false;
	for (; is_digit(slice_peek(text)); text.at++)
		if (__builtin_mul_overflow(number, 10U, &number) ||
		    __builtin_add_overflow(number, (unsigned int)(*text.at - '0'), &number))
			return false;
	if (!slice_empty(text) && !is_zero_fraction(text))
		return false;
	if (number >> 32 && number >> 32 != 0xffff)
		family = BW_IPV6;
	set_host(out, addr_from_number(number, family), family);
	return true;
}

const char *scan_apply_netmask(struct scanned *out, uint32_t netmask)
{
	struct bw_span *span = &out->entry.src;

	if (~netmask & (~netmask + 1))
		return "the netmask has holes";
	if (span->first.word[0] & ~netmask)
		return "host bits are set under a dotted netmask";
	span->last.word[0] |= ~netmask;
	return NULL;
}

ALWAYS_INLINE const char *scan_apply_length(struct scanned *out, uint32_t length)
{
	struct bw_span *span = &out->entry.src;
	uint32_t shortest_masked = 8;

	if (length > family_bits(out->entry.family))
		return bad_length;
	if (out->entry.family == BW_IPV4) {
		const uint32_t host = (uint64_t)UINT32_MAX >> length;

		out->masked = span->first.word[0] & host;
		span->first.word[0] &= ~host;
		span->last.word[0] |= host;
	} else {
		const struct bw_addr host =
			addr_from_number(prefix_host_bits(length, BW_IPV6), BW_IPV6);
		uint32_t set = 0;

		shortest_masked = bw_addr_is_mapped(&span->first) ? MAPPED_LENGTH + 8 : 16;
#pragma GCC unroll 4
		for (unsigned int i = 0; i < 4; i++) {
			set |= span->first.word[i] & host.word[i];
			span->first.word[i] &= ~host.word[i];
			span->last.word[i] |= host.word[i];
		}
		out->masked = set;
	}
	if (out->masked && length < shortest_masked)
		return "host bits are set on a very wide prefix, whose length may be cut off";
	return NULL;
}

static ALWAYS_INLINE const char *scan_prefix_length(struct slice *text, struct scanned *out)
{
	struct slice mask = { text->at, text->end };
	uint32_t value;

	if (scan_number(text, 128, &value) && slice_peek(*text) != '.')
		return scan_apply_length(out, value);
	if (out->entry.family != BW_IPV4 || !scan_ipv4(&mask, &value))
		return bad_length;
	text->at = mask.at;
	return scan_apply_netmask(out, value);
}

/* A hyphen, or an en dash or em dash in UTF-8 or Windows-1252. */
static inline bool take_dash(struct slice *text)
{
	if ((signed char)slice_peek(*text) >= 0)
		return take(text, "-");
	return take(text, "\xe2\x80\x93") || take(text, "\xe2\x80\x94") || take(text, "\x96") ||
	       take(text, "\x97");
}

static inline bool take_range_word(struct slice *text, enum bw_family family)
{
	if ((slice_peek(*text) | 0x20) != 't')
		return (family == BW_IPV4 && take(text, "..")) || take(text, "~");
	return take_keyword(text, "to") || take_keyword(text, "TO") ||
	       take_keyword(text, "through") || take_keyword(text, "thru");
}

bool scan_starts_range_word(struct slice text)
{
	return take_range_word(&text, BW_IPV4);
}

/* A dash with a blank before it may also lead to a remark, or be a flow's arrow. */
static ALWAYS_INLINE const char *scan_range_end(struct slice *text, struct entry *entry)
{
	struct slice rest = { text->at, text->end };
	const bool spaced = take_blanks(&rest);
	uint32_t family;

	if (!(take_dash(&rest) || take_range_word(&rest, entry->family)) || slice_peek(rest) == '>')
		return NULL;
	take_blanks(&rest);
	if (!scan_addr(&rest, &entry->src.last, &family))
		return spaced && !scan_resembles_address(rest) ?
			       NULL :
			       "the range does not end in an address";
	if (family != entry->family)
		return "the range mixes IPv4 and IPv6";
	text->at = rest.at;
	return bw_addr_less(&entry->src.last, &entry->src.first) ? "the range is reversed" : NULL;
}

static ALWAYS_INLINE const char *scan_span_end(struct slice *text, struct scanned *out)
{
	const char next = slice_peek(*text);

	if (!next || next == ':' || next == ';' || next == ',')
		return NULL;
	return take(text, "/") ? scan_prefix_length(text, out) : scan_range_end(text, &out->entry);
}

static const char *scan_ipv6_span(struct slice *text, struct scanned *out)
{
	struct bw_span *span = &out->entry.src;
	const char *error;
	u128 number;

	if (!scan_ipv6_number(text, &number))
		return scan_not_an_address;
	set_host(out, addr_from_number(number, BW_IPV6), BW_IPV6);
	error = scan_span_end(text, out);
	if (bw_addr_is_mapped(&span->first) && bw_addr_is_mapped(&span->last)) {
		*span = (struct bw_span){ { { span->first.word[3] } }, { { span->last.word[3] } } };
		out->entry.family = BW_IPV4;
	}
	return error;
}

ALWAYS_INLINE const char *scan_span(struct slice *text, struct scanned *out)
{
	uint32_t addr;

	if (!scan_ipv4(text, &addr))
		return scan_ipv6_span(text, out);
	/* An address that is built on the stack and then copied whole stalls the processor. */
	set_host(out, (struct bw_addr){ { 0 } }, BW_IPV4);
	out->entry.src.first.word[0] = out->entry.src.last.word[0] = addr;
	return scan_span_end(text, out);
}

inline const char *scan_ports(struct slice *text, uint16_t *first, uint16_t *last)
{
	static const char bad_port[] = "a port is a number from 0 to 65535";
	uint32_t low = 0, high = UINT16_MAX;

	if (!take(text, "*")) {
		if (!scan_number(text, UINT16_MAX, &low))
			return bad_port;
		high = low;
		if (!slice_starts(*text, "->") && take(text, "-") &&
		    !scan_number(text, UINT16_MAX, &high))
			return bad_port;
	}
	*first = low;
	*last = high;
	return low > high ? "the range of ports is reversed" : NULL;
}

inline uint32_t scan_protocol(struct slice *text)
{
	const char *const at = text->at;
	uint32_t protocol;

	if (slice_length(*text) < 3 || (at[2] | 0x20) != 'p')
		return 0;
	if ((at[0] | 0x20) == 't' && (at[1] | 0x20) == 'c')
		protocol = BW_TCP;
	else if ((at[0] | 0x20) == 'u' && (at[1] | 0x20) == 'd')
		protocol = BW_UDP;
	else
		return 0;
	text->at += 3;
	return protocol;
}

/* One side of a flow. `*` leaves the family as ENTRY_BOTH_FAMILIES. */
static const char *scan_endpoint(struct slice *text, struct scanned *side, uint16_t *first,
				 uint16_t *last)
{
	const bool bracket = take(text, "[");
	const char *error = NULL;

	side->masked = false;
	side->entry.family = ENTRY_BOTH_FAMILIES;
	if (!take(text, "*"))
		error = scan_span(text, side);
	if (error)
		return error;
	if (bracket && !take(text, "]"))
		return "a ] is missing";
	*first = 0;
	*last = UINT16_MAX;
	return take(text, ":") ? scan_ports(text, first, last) : NULL;
}

static const char *scan_flow(struct slice *text, uint32_t protocol, struct scanned *out)
{
	struct entry *entry = &out->entry;
	struct bw_scope scope = { .protocol = protocol };
	const struct bw_addr zero = { { 0 } };
	struct scanned to;
	const char *error = scan_endpoint(text, out, &scope.src_port_first, &scope.src_port_last);

	if (error)
		return error;
	take_blanks(text);
	if (!take(text, "->"))
		return "a flow is written as tcp SOURCE:PORT -> DESTINATION:PORT";
	take_blanks(text);
	error = scan_endpoint(text, &to, &scope.dst_port_first, &scope.dst_port_last);
	if (error)
		return error;
	if (entry->family == ENTRY_BOTH_FAMILIES) {
		entry->family = to.entry.family;
		entry->src = prefix_span(&zero, 0, entry->family);
	}
	if (!entry_has_family(&to.entry, entry->family))
		return "the flow mixes IPv4 and IPv6";
	scope.dst = to.entry.family == ENTRY_BOTH_FAMILIES ? prefix_span(&zero, 0, entry->family) :
							     to.entry.src;
	entry->scope = scope;
	out->masked |= to.masked;
	return NULL;
}

ALWAYS_INLINE const char *scan_entry(struct slice *text, struct scanned *out)
{
	const uint32_t protocol = scan_protocol(text);

	if (!protocol)
		return scan_span(text, out);
	return take_blanks(text) ? scan_flow(text, protocol, out) : scan_not_an_address;
}

bool scan_leading_octets(struct slice *text, struct scanned *out)
{
	uint32_t addr = 0, bits = 0, octet;

	while (bits < 24 && scan_number(text, 255, &octet)) {
		addr |= octet << (24 - bits);
		bits += 8;
		if (!take(text, "."))
			break;
	}
	while (take(text, "*") && take(text, "."))
		;
	set_host(out, (struct bw_addr){ { addr } }, BW_IPV4);
	out->entry.src.last.word[0] |= UINT32_MAX >> bits;
	return bits && !is_digit(slice_peek(*text));
}

ALWAYS_INLINE const char *scan_published(struct slice *text, struct scanned *out)
{
	const char *const start = text->at;
	const bool bracket = take(text, "[");
	const char *error = scan_entry(text, out);
	struct slice rest;
	uint32_t port;

	if (error)
		return error == scan_not_an_address ? scan_disguised(text, start, out) : error;
	if (bracket && !take(text, "]"))
		return scan_trailing_text;
	if (slice_empty(*text))
		return NULL;
	rest = (struct slice){ text->at, text->end };
	if (bracket && span_is_host(&out->entry.src) && take(text, "/"))
		return scan_prefix_length(text, out);
	if ((take(&rest, ":") || take(&rest, "[:]")) && (bracket || out->entry.family == BW_IPV4) &&
	    !out->entry.scope.protocol && scan_number(&rest, UINT16_MAX, &port))
		text->at = rest.at;
	return NULL;
}

const char *scan_whole_span(struct slice text, struct scanned *out)
{
	return scan_span(&text, out) ?: slice_empty(text) ? NULL : scan_trailing_text;
}

const char *scan_whole_published(struct slice text, struct scanned *out)
{
	return scan_published(&text, out) ?: slice_empty(text) ? NULL : scan_trailing_text;
}
