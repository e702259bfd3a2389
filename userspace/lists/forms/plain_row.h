/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One line of a plain list: its entry, and what the text around that says of it. */
#pragma once

#include "lists/forms/forms.h"

struct row {
	struct scanned scanned;
	struct slice rest;
	const struct form *form;
	bool blocks; /* by its eMule level */
	enum verdict verdict;
	bool first_match; /* its verdict is Postfix's */
	bool partial;	  /* its address is some leading octets */
};

/* Each returns as entry_parse(). With @levels, a number after any entry is an eMule level. */
const char *row_scan(struct slice line, struct row *row, bool levels);

/* For a @row that has its entry: the @words after it, which start with a letter or a digit. */
const char *row_scan_words(struct row *row, struct slice words);
