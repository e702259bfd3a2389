/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One line of a plain list: its entry, and what the text around that says of it. */
#pragma once

#include "lists/forms/forms.h"

struct row {
	struct scanned scanned;
	struct slice rest;
	const struct form *form;
	bool blocks;	      /* by its eMule level */
	struct slice columns; /* the text after the entry that is no comment, if it may matter */
	char delimiter;	      /* between those */
	enum action action;   /* that leads the line */
	bool widened;	      /* by a netmask or a length in the next word */
	bool partial;	      /* its address is some leading octets */
};

/* Each returns as entry_parse(). With @levels, a number after any entry is an eMule level. */
const char *row_scan(struct slice line, struct row *row, bool levels);

/* For a @row that has its entry: the @words after that and a blank. */
const char *row_scan_words(struct row *row, struct slice words);

static inline void row_start(struct row *row, struct slice rest)
{
	row->rest = rest;
	row->form = &form_plain;
	row->blocks = true;
	row->columns = (struct slice){ rest.end, rest.end };
	row->delimiter = '\t';
	row->action = ACTION_NONE;
	row->widened = row->partial = false;
}

/* Hosts files send names to these. */
static inline bool is_sink(const struct entry *entry)
{
	const uint32_t first = entry->src.first.word[0];

	if (entry->family == BW_IPV4)
		return (!first || first >> 24 == 127 || first == UINT32_MAX) &&
		       span_is_host(&entry->src);
	return addr_number(&entry->src.last, BW_IPV6) <= 1;
}
