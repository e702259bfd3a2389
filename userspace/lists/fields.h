/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The names and the words that say something about the address beside them. */
#pragma once

#include "lists/scan.h"

/* What a row says to do with its entry. Of two on one row, the later in this order holds. */
enum action {
	ACTION_NONE,
	ACTION_BLOCK,
	ACTION_OK, /* a word that allows only where an action is due, as OK and DUNNO do */
	ACTION_ALLOW,
	ACTION_EXCEPT, /* the address is not part of this list, whatever the list is for */
};

/* @word is padded. */
enum action action_of(struct slice word);

enum role {
	ROLE_NONE,
	ROLE_ENTRY,
	ROLE_FIRST, /* of a range */
	/* These widen a host. */
	ROLE_LAST,
	ROLE_LENGTH, /* or a netmask, or Cisco's inverse of one */
	ROLE_COUNT,
	/* These leave open what the values mean. */
	ROLE_SIZE,    /* a length, a count of addresses, or neither */
	ROLE_AMOUNT,  /* a count of addresses, or of anything else */
	ROLE_UNNAMED, /* as ROLE_SIZE and ROLE_STATUS together */
	ROLE_STATUS,  /* an action, or any other word */
	/* These give actions. */
	ROLE_ACTION,
	ROLE_ALLOWS, /* true or false */
	ROLE_BLOCKS,
	ROLE_TIMES_ALLOWED, /* the same, unless they are counters */
	ROLE_TIMES_BLOCKED,
	/* These describe. */
	ROLE_COUNTRY,
	ROLE_ASN,
	ROLE_PLACE, /* GeoLite2's number for a country or a town */
	ROLE_COMMENT,
	ROLES,
};

static inline bool role_widens(enum role role)
{
	return role >= ROLE_LAST && role <= ROLE_COUNT;
}

/* Whether it can change what a row blocks. */
static inline bool role_qualifies(enum role role)
{
	return role >= ROLE_LAST && role <= ROLE_TIMES_BLOCKED;
}

/* What a column or member of this name holds. */
enum role role_of(struct slice label);
/* Whether that is ROLE_LENGTH, which is quicker to tell. */
bool is_length_label(struct slice label);

/* What --column joins to an entry with @sign, as in FIRST-LAST, IP/LENGTH and IP+COUNT. */
enum role role_after_sign(char sign);

/* An entry or, if @integers, an address as a number. Returns as entry_parse(). */
const char *field_scan(struct scanned *out, struct slice text, bool integers);

/* "255.255.255.0", or Cisco's "0.0.0.255". */
static inline bool field_is_mask(struct slice text)
{
	return (slice_starts(text, "255.") || slice_starts(text, "0.0.")) && !slice_find(text, '/');
}

static inline bool hosts_ascend(const struct entry *first, const struct entry *last)
{
	return first->family == last->family && span_is_host(&first->src) &&
	       span_is_host(&last->src) && bw_addr_less(&first->src.first, &last->src.first);
}

/* The ends of a range are seldom further apart than a /8. A source and its target often are. */
static inline bool may_be_range(const struct entry *first, const struct entry *last)
{
	return hosts_ascend(first, last) &&
	       first->src.first.word[0] >> 24 == last->src.first.word[0] >> 24;
}

/* Widens a host by a field of ROLE_LAST, ROLE_LENGTH or ROLE_COUNT. Returns as entry_parse(). */
const char *field_extend(struct scanned *host, enum role role, struct slice text);

/* What a row says of its entry. All zero is nothing. */
struct facts {
	uint32_t asn, place;
	uint16_t country; /* as country_number() gives it */
	uint8_t action;
	bool widened;
};

/* Notes a field of ROLE_COUNTRY, ROLE_ASN or ROLE_PLACE. */
void facts_note(struct facts *facts, enum role role, struct slice text);

/* Fills in what @facts lacks. */
static inline void facts_merge(struct facts *facts, const struct facts *outer)
{
	facts->asn = facts->asn ?: outer->asn;
	facts->place = facts->place ?: outer->place;
	facts->country = facts->country ?: outer->country;
	facts->action = facts->action ?: outer->action;
}

/* Two letters of either case as a number, or 0. */
static inline uint16_t country_number(struct slice text)
{
	if (slice_length(text) != 2 || !is_letter(text.at[0]) || !is_letter(text.at[1]))
		return 0;
	return (text.at[0] & ~0x20) << 8 | (text.at[1] & ~0x20);
}

/* "64496" or "AS64496". */
bool take_asn(struct slice *text, uint32_t *asn);
