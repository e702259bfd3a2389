// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/fields.h"

#include "base/memory.h"
#include "lists/numbers.h"
#include "lists/words.h"

enum action action_of(struct slice word)
{
	// clang-format off
#define WORD(text, action) { text, sizeof(text) - 1, ACTION_##action }
	static const struct {
		char text[SLICE_PADDING];
		uint8_t length, action;
	} words[] = {
		WORD("ok", OK), WORD("pass", OK), WORD("dunno", OK),
		WORD("ban", BLOCK), WORD("deny", BLOCK), WORD("drop", BLOCK), WORD("block", BLOCK),
		WORD("defer", BLOCK), WORD("reject", BLOCK), WORD("banned", BLOCK),
		WORD("denied", BLOCK), WORD("blocked", BLOCK), WORD("discard", BLOCK),
		WORD("blocklist", BLOCK), WORD("blacklist", BLOCK), WORD("blacklisted", BLOCK),
		WORD("allow", ALLOW), WORD("unban", ALLOW), WORD("permit", ALLOW),
		WORD("accept", ALLOW), WORD("exempt", ALLOW), WORD("ignore", ALLOW),
		WORD("direct", ALLOW), WORD("bypass", ALLOW), WORD("allowed", ALLOW),
		WORD("exclude", ALLOW), WORD("trusted", ALLOW), WORD("unblock", ALLOW),
		WORD("excluded", ALLOW), WORD("delisted", ALLOW), WORD("safelist", ALLOW),
		WORD("allowlist", ALLOW), WORD("permitted", ALLOW), WORD("unblocked", ALLOW),
		WORD("whitelist", ALLOW), WORD("allowlisted", ALLOW), WORD("whitelisted", ALLOW),
	};
	// clang-format on
	const size_t length = slice_length(word);
	const block_t lower = block_at(word.at) | 0x20;

#pragma GCC unroll 64
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (words[i].length == length && (*word.at | 0x20) == *words[i].text &&
		    block_bits(lower == block_at(words[i].text)) == (1U << length) - 1)
			return words[i].action;
	if (length < strlen("permit_") || (word.at[6] != '-' && word.at[6] != '_'))
		return ACTION_NONE;
	if (slice_starts(word, "REJECT-") || slice_is(word, "reject-drop"))
		return ACTION_BLOCK;
	return slice_starts(word, "permit_") && !slice_find(word, ' ') ? ACTION_OK : ACTION_NONE;
}

static const char *const role_names[] = {
	[ROLE_FIRST] = " start first begin low startip ipstart firstip ipfirst beginip ipfrom "
		       "fromip startaddress startaddr firstaddress rangestart iprangestart "
		       "startrange networkstartip networkstartinteger startipint minip ",
	[ROLE_LAST] = " end last to high stop endip ipend lastip iplast ipto toip endaddress "
		      "endaddr lastaddress rangeend iprangeend endrange networklastip "
		      "networklastinteger endipint maxip ",
	[ROLE_LENGTH] = " cidr mask netmask subnetmask prefix prefixlen prefixlength masklen "
			"masklength maskbits cidrlength cidrmask ",
	[ROLE_COUNT] = " numaddresses addresscount numberofaddresses numips totalips ",
	[ROLE_SIZE] = " size length len bits subnet ",
	[ROLE_AMOUNT] = " count hosts addresses ips ipcount value ",
	[ROLE_STATUS] = " status state type kind category listtype decision ",
	[ROLE_ACTION] = " action policy verdict mode list ",
	[ROLE_ALLOWS] = " isallowed allowlisted whitelist whitelisted iswhitelisted trusted "
			"istrusted disabled deleted ",
	[ROLE_BLOCKS] = " isblocked enabled ",
	[ROLE_TIMES_ALLOWED] = " allow allowed ",
	[ROLE_TIMES_BLOCKED] = " block blocked blacklisted deny banned ",
	[ROLE_COUNTRY] = " country countrycode cc countryisocode countryiso countryshort "
			 "countrycode2 countryalpha2 alpha2 alpha2code iso2 isocode ",
	[ROLE_ASN] = " asn as asnumber asnum autonomoussystem autonomoussystemnumber originas "
		     "originasn ",
	[ROLE_PLACE] = " geonameid ",
	[ROLE_COMMENT] = " comment reason note notes remark description sblid ",
};

enum role role_of(struct slice label)
{
	for (enum role role = ROLE_FIRST; role < ARRAY_SIZE(role_names); role++)
		if (role_names[role] && is_among(label, role_names[role]))
			return role;
	return ROLE_NONE;
}

bool is_length_label(struct slice label)
{
	return slice_length(label) >= strlen("mask") && strchr("cmnps", *label.at | 0x20) &&
	       is_among(label, role_names[ROLE_LENGTH]);
}

enum role role_after_sign(char sign)
{
	if (sign == '-')
		return ROLE_LAST;
	if (sign == '/')
		return ROLE_LENGTH;
	return sign == '+' ? ROLE_COUNT : ROLE_NONE;
}

const char *field_scan(struct scanned *out, struct slice text, bool integers)
{
	const char *error;

	if (integers && scan_integer(text, out))
		return NULL;
	error = scan_published(&text, out);
	take_blanks(&text);
	return error ?: is_comment(text) ? NULL : scan_trailing_text;
}

static const char *extend_to(struct entry *range, struct slice text)
{
	struct scanned last;
	const char *error = field_scan(&last, text, true);

	if (error)
		return error;
	/* As a number, :: looks like 0.0.0.0. */
	if (range->family == BW_IPV4 && !range->src.first.word[0])
		range->family = last.entry.family;
	if (last.entry.family != range->family || last.entry.scope.protocol ||
	    bw_addr_less(&last.entry.src.last, &range->src.first))
		return "the range is reversed, or mixes IPv4 and IPv6";
	range->src.last = last.entry.src.last;
	return NULL;
}

const char *field_extend(struct scanned *host, enum role role, struct slice text)
{
	struct entry *entry = &host->entry;
	struct slice mask = text;
	uint32_t number;

	if (entry->scope.protocol)
		return NULL;
	if (role == ROLE_LAST)
		return extend_to(entry, text);
	if (!span_is_host(&entry->src))
		return NULL;
	if (role == ROLE_COUNT) {
		const enum size_reading reading = size_parse(text, &number);

		if (reading == SIZE_DOUBTFUL)
			return "the count of addresses is rounded or ambiguous; write it in digits alone";
		if (!reading || *text.at == '/' || !number || entry->family != BW_IPV4 ||
		    number - 1 > ~entry->src.first.word[0])
			return "the count of addresses is no number that fits";
		entry->src.last.word[0] += number - 1;
		return NULL;
	}
	if (entry->family == BW_IPV4 && scan_ipv4(&mask, &number) && slice_empty(mask))
		return scan_apply_netmask(host, number >> 24 ? number : ~number);
	if (!size_parse(text, &number) || number > 128)
		return "the prefix length is not a number";
	return scan_apply_length(host, number);
}

bool take_asn(struct slice *text, uint32_t *asn)
{
	if (slice_length(*text) > 2 && (text->at[0] | 0x20) == 'a' && (text->at[1] | 0x20) == 's')
		text->at += 2;
	return scan_number(text, UINT32_MAX, asn);
}

void facts_note(struct facts *facts, enum role role, struct slice text)
{
	if (role == ROLE_COUNTRY)
		facts->country = facts->country ?: country_number(text);
	else if (role == ROLE_ASN)
		take_asn(&text, &facts->asn);
	else if (role == ROLE_PLACE)
		scan_number(&text, UINT32_MAX, &facts->place);
}
