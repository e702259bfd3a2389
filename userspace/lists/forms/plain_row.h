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

/* For a @row that has its entry: the @words after it, which start with a letter or a digit. */
const char *row_scan_words(struct row *row, struct slice words);
