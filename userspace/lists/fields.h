/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a column, a JSON member or a word says about the address beside it. */
#pragma once

#include "lists/scan.h"

/* Of two verdicts on one row, the later in this order holds. */
enum verdict {
	VERDICT_NONE,
	VERDICT_BLOCK,
	VERDICT_OK, /* a word that allows only where a verdict is due, as OK and DUNNO do */
	VERDICT_ALLOW,
	VERDICT_EXCEPT, /* the address is not part of this list, whatever the list is for */
};

enum verdict verdict_of(struct slice word);
/* Postfix's actions that do something else than reject, such as WARN. */
bool is_postfix_detour(struct slice word);

enum role {
	ROLE_NONE,
	ROLE_ENTRY,
	ROLE_FIRST, /* of a range */
	/* These widen a host. */
	ROLE_LAST,
	ROLE_LENGTH, /* or a netmask, or Cisco's inverse of one */
	ROLE_COUNT,
	ROLE_SIZE, /* a length, a count or neither: only the values can tell */
	/* These are facts. */
	ROLE_ACTION,  /* a verdict in any words */
	ROLE_VERDICT, /* any value, of which a few are verdicts */
	ROLE_ALLOWS,  /* true or false */
	ROLE_BLOCKS,
	ROLE_COUNTRY,
	ROLE_ASN,
	ROLE_PLACE, /* GeoLite2's number for a country or a town */
	ROLE_COMMENT,
	ROLE_MEASURE, /* a number or a word that says nothing of the entry */
};

static inline bool role_is_verdict(enum role role)
{
	return role >= ROLE_ACTION && role <= ROLE_BLOCKS;
}

/* What a column or member of this name holds. */
enum role role_of(struct slice label);
/* Whether that is ROLE_LENGTH, which is quicker to tell. */
bool is_length_label(struct slice label);

/* An entry or, if @integers, an address as a number. Returns as entry_parse(). */
const char *field_scan(struct scanned *out, struct slice text, bool integers);

/* Widens a host by a field of ROLE_LAST, ROLE_LENGTH or ROLE_COUNT. Returns as entry_parse(). */
const char *field_extend(struct scanned *host, enum role role, struct slice text);

/*
 * Tests the guess that a field has such a role. Networks start and end on round numbers, and a
 * score or a second host beside an address seldom gives one. Start from all zero.
 */
struct fit {
	uint32_t rows, misfits; /* of those with a number */
	uint32_t words;
	uint64_t round_bits;
};

void fit_note(struct fit *fit, const struct scanned *host, enum role role, struct slice text);
bool fit_holds(const struct fit *fit, enum role role);

/* What a row says of its entry. All zero is nothing. */
struct facts {
	uint32_t asn, place;
	uint16_t country; /* as country_number() gives it */
	uint8_t verdict;
};

void facts_note(struct facts *facts, enum role role, struct slice text);
/* Fills in what @facts lacks. */
void facts_merge(struct facts *facts, const struct facts *outer);

/* Two letters of either case as a number, or 0. */
static inline uint16_t country_number(struct slice text)
{
	if (slice_length(text) != 2 || !is_letter(text.at[0]) || !is_letter(text.at[1]))
		return 0;
	return (text.at[0] & ~0x20) << 8 | (text.at[1] & ~0x20);
}

/* "64496" or "AS64496". */
bool take_asn(struct slice *text, uint32_t *asn);
