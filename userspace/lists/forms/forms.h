/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The forms that lists are published in. docs/lists.md has an example of each. */
#pragma once

#include "lists/reader.h"

enum vote {
	VOTE_NO,
	VOTE_YES,
	VOTE_CERTAIN, /* no other form has such a line */
};

struct form {
	const char *name;
	/* Whether a trimmed line, which is no comment, is of this form. */
	enum vote (*vote)(struct slice line);
	/* Reads to the end of the file, or until it is refused. */
	void (*read)(struct reader *reader);
	/* Or, where no line depends on another, reads one that is trimmed and is no comment. */
	void (*read_line)(struct reader *reader, struct slice line);
	bool has_rows; /* that can be chosen */
};

extern const struct form form_plain, form_dshield, form_emule, form_peerguardian;
extern const struct form form_csv, form_registry, form_json, form_maxmind;
extern const struct form form_ipset, form_nft, form_mikrotik, form_iptables;
extern const struct form form_nginx, form_apache, form_hosts_deny, form_tor, form_rbldnsd;

/* Refuses a plain list if its bad @line would be an entry in a zone, which needs no marker. */
void rbldnsd_refuse_short(struct reader *reader, struct slice line);

/* Many entries on a line. With all of a file to look at, a few are enough. */
extern const struct form form_one_line;
bool is_one_line_list(struct slice file);
void one_line_read(struct reader *reader, struct slice line);

/* A plain list whose later columns matter, read as a table. It does not vote. */
extern const struct form form_columns;

/* What --asn-list names. It does not vote. */
extern const struct form form_as_numbers;

/* Under --text. These do not vote. */
extern const struct form form_text, form_hosts;
bool is_hosts_file(struct slice sample);
