// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/syntax.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>

#include "lists/scan.h"

#define ENTRY_BYTES_MAX 255

const char *entry_parse(const char *text, size_t length, struct entry *entry, bool *masked)
{
	char padded[ENTRY_BYTES_MAX + SLICE_PADDING];
	struct scanned scanned;
	struct slice rest;
	const char *error;

	if (length > ENTRY_BYTES_MAX)
		return "too long for an entry";
	memset(mempcpy(padded, text, length), 0, SLICE_PADDING);
	rest = slice_trim((struct slice){ padded, padded + length });
	error = scan_entry(&rest, &scanned);
	if (error || !slice_empty(rest))
		return error ?: scan_trailing_text;
	*entry = scanned.entry;
	if (masked)
		*masked = scanned.masked;
	return NULL;
}

const char *key_parse(const char *text, size_t length, struct bw_flow *flow)
{
	struct entry entry;
	const char *error = entry_parse(text, length, &entry, NULL);

	if (error)
		return error;
	if (!entry_is_key(&entry))
		return "a key is one address, or one flow with both addresses and both ports";
	*flow = entry_to_flow(&entry);
	return NULL;
}

static const char *scan_port_list(struct slice rest, struct list_options *options)
{
	struct port_range range = { 0 };

	do {
		const char *error;
		uint32_t protocol;

		take_blanks(&rest);
		protocol = scan_protocol(&rest);
		if (protocol ? !take(&rest, "/") : !range.protocol)
			return "ports are written as tcp/22,25,8000-8080,udp/53";
		range.protocol = protocol ?: range.protocol;
		error = scan_ports(&rest, &range.first, &range.last);
		if (error)
			return error;
		if (options->port_count == LIST_PORTS_MAX)
			return "there are too many ranges of ports";
		options->ports[options->port_count++] = range;
		take_blanks(&rest);
	} while (take(&rest, ","));
	return slice_empty(rest) ? NULL : "ports are separated by commas";
}

const char *ports_parse(const char *text, struct list_options *options)
{
	struct list_options extended = *options;
	const char *error = scan_port_list((struct slice){ text, text + strlen(text) }, &extended);

	if (!error)
		*options = extended;
	return error;
}

static const char *protocol_name(uint32_t protocol)
{
	return protocol == BW_TCP ? "tcp" : "udp";
}

char *ports_format(const struct list_options *options)
{
	char *text = NULL;

	for (unsigned int i = 0; i < options->port_count; i++) {
		const struct port_range *ports = &options->ports[i];

		must_append(&text, "%s%s/%u", i ? "," : "", protocol_name(ports->protocol),
			    ports->first);
		if (ports->last != ports->first)
			must_append(&text, "-%u", ports->last);
	}
	return text;
}

static char *format_addr(char *out, const struct bw_addr *addr, enum bw_family family)
{
	uint32_t words[4];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = htonl(addr->word[i]);
	inet_ntop(family == BW_IPV4 ? AF_INET : AF_INET6, words, out, INET6_ADDRSTRLEN);
	return out + strlen(out);
}

static char *format_span(char *out, const struct bw_span *span, enum bw_family family)
{
	const int length = span_prefix_length(span, family);

	out = format_addr(out, &span->first, family);
	if (length < 0)
		return format_addr(stpcpy(out, "-"), &span->last, family);
	return span_is_host(span) ? out : out + sprintf(out, "/%d", length);
}

/* @span is NULL for `*`. */
static char *format_endpoint(char *out, const struct bw_span *span, enum bw_family family,
			     uint16_t first, uint16_t last)
{
	if (!span)
		out = stpcpy(out, "*");
	else if (family == BW_IPV4)
		out = format_span(out, span, family);
	else
		out = stpcpy(format_span(stpcpy(out, "["), span, family), "]");
	if (first == last)
		return out + sprintf(out, ":%u", first);
	return first || last != UINT16_MAX ? out + sprintf(out, ":%u-%u", first, last) : out;
}

struct entry_text entry_format(const struct entry *entry)
{
	const struct bw_scope *scope = &entry->scope;
	const enum bw_family family = entry->family;
	struct entry_text result;
	bool any_src, any_dst;
	char *out;

	if (!scope->protocol) {
		format_span(result.text, &entry->src, family);
		return result;
	}
	/* One side has to show the family, if there is one. */
	any_dst = !span_prefix_length(&scope->dst, family);
	any_src = !span_prefix_length(&entry->src, family) &&
		  (!any_dst || family == ENTRY_BOTH_FAMILIES);
	out = stpcpy(stpcpy(result.text, protocol_name(scope->protocol)), " ");
	out = format_endpoint(out, any_src ? NULL : &entry->src, family, scope->src_port_first,
			      scope->src_port_last);
	format_endpoint(stpcpy(out, " -> "), any_dst ? NULL : &scope->dst, family,
			scope->dst_port_first, scope->dst_port_last);
	return result;
}
