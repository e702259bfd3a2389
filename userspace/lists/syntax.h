/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Entries as text, in Bloomwall's own syntax. docs/lists.md describes it. */
#pragma once

#include "lists/list.h"

/*
 * Parses all of @text as one entry. Returns NULL, or a static phrase that says what is wrong, such
 * as "the range is reversed". Sets @masked if it cleared host bits.
 */
const char *entry_parse(const char *text, size_t length, struct entry *entry, bool *masked);

/* Parses an address or a full tuple, as `test` and `why` take them. Returns as entry_parse(). */
const char *key_parse(const char *text, size_t length, struct bw_flow *flow);

/* Adds the ranges of "tcp/22,25,8000-8080,udp/53" to @options. Returns as entry_parse(). */
const char *ports_parse(const char *text, struct list_options *options);

/* What ports_parse() reads back, or NULL if @options has no ports. The caller frees it. */
char *ports_format(const struct list_options *options);

/* Returned by value, so that `entry_format(&entry).text` can be an argument of printf(). */
struct entry_text {
	char text[256];
};

/* The shortest spelling that entry_parse() reads back as the same entry. */
struct entry_text entry_format(const struct entry *entry);

static inline struct entry_text address_format(const struct bw_addr *addr, enum bw_family family)
{
	return entry_format(&(struct entry){ .src = { *addr, *addr }, .family = family });
}
