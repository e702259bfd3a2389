// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/fields.h"

#include <sys/param.h>

#include "base/memory.h"
#include "lists/sizes.h"
#include "lists/words.h"

#define WORD_BYTES_MAX 32
#define ROUND_BITS_MIN 6

static const char doubtful_count[] =
	"the count of addresses is rounded or ambiguous; write it in digits alone";

/* Whether @text, with only its letters and digits and in lower case, is one of the @words. */
static bool is_among(struct slice text, const char *words)
{
	char word[WORD_BYTES_MAX + 3] = " ", *end = word + 1;

	if (slice_length(text) > WORD_BYTES_MAX)
		return false;
	for (const char *at = text.at; at < text.end; at++)
		if (is_letter(*at) || is_digit(*at))
			*end++ = (char)(*at | 0x20);
	*end = ' ';
	return end > word + 1 && strstr(words, word);
}

enum verdict verdict_of(struct slice word)
{
#define WORD(text, verdict)                               \
	{                                                 \
		text, sizeof(text) - 1, VERDICT_##verdict \
	}
	static const struct {
		const char *text;
		uint8_t length, verdict;
	} words[] = {
		WORD("ok", OK),
		WORD("ban", BLOCK),
		WORD("pass", OK),
		WORD("deny", BLOCK),
		WORD("drop", BLOCK),
		WORD("dunno", OK),
		WORD("allow", ALLOW),
		WORD("block", BLOCK),
		WORD("reject", BLOCK),
		WORD("permit", ALLOW),
		WORD("accept", ALLOW),
		WORD("exempt", ALLOW),
		WORD("ignore", ALLOW),
		WORD("banned", BLOCK),
		WORD("denied", BLOCK),
		WORD("allowed", ALLOW),
		WORD("exclude", ALLOW),
		WORD("trusted", ALLOW),
		WORD("unblock", ALLOW),
		WORD("blocked", BLOCK),
		WORD("discard", BLOCK),
		WORD("excluded", ALLOW),
		WORD("safelist", ALLOW),
		WORD("allowlist", ALLOW),
		WORD("permitted", ALLOW),
		WORD("unblocked", ALLOW),
		WORD("whitelist", ALLOW),
		WORD("blocklist", BLOCK),
		WORD("blacklist", BLOCK),
		WORD("allowlisted", ALLOW),
		WORD("whitelisted", ALLOW),
		WORD("blacklisted", BLOCK),
	};
	const size_t length = slice_length(word);

	if (!is_letter(slice_peek(word)) || !is_letter(word.end[-1]))
		return VERDICT_NONE;
#pragma GCC unroll 32
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (words[i].length == length && (*word.at | 0x20) == *words[i].text &&
		    (word.end[-1] | 0x20) == words[i].text[words[i].length - 1] &&
		    !strncasecmp(word.at, words[i].text, length))
			return words[i].verdict;
	return slice_starts(word, "permit_") ? VERDICT_ALLOW : VERDICT_NONE;
}

bool is_postfix_detour(struct slice word)
{
	return slice_length(word) > 2 && strchr("whpfrb", *word.at | 0x20) &&
	       is_among(word, " warn hold prepend filter redirect bcc ");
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
	[ROLE_SIZE] = " size length len bits count hosts addresses ips ipcount subnet value ",
	[ROLE_ACTION] = " action mode policy verdict list ",
	[ROLE_ALLOWS] = " allow allowed isallowed allowlisted whitelist whitelisted "
			"iswhitelisted trusted istrusted disabled deleted ",
	[ROLE_BLOCKS] = " block blocked isblocked blacklisted deny banned enabled ",
	[ROLE_COUNTRY] = " country countrycode cc countryisocode countryiso countryshort "
			 "countrycode2 countryalpha2 alpha2 alpha2code iso2 isocode ",
	[ROLE_ASN] = " asn as asnumber asnum autonomoussystemnumber originas originasn ",
	[ROLE_PLACE] = " geonameid ",
	[ROLE_COMMENT] = " comment reason note notes remark description sblid ",
	[ROLE_MEASURE] =
		" score port dstport srcport hits attacks reports confidence level category ",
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
			return doubtful_count;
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

void fit_note(struct fit *fit, const struct scanned *host, enum role role, struct slice text)
{
	struct scanned wide = *host;
	const enum bw_family family = host->entry.family;
	const char *error;
	uint32_t length;
	u128 ends;

	if (host->entry.scope.protocol || !span_is_host(&host->entry.src) || slice_empty(text))
		return;
	if (!size_starts(text) && role != ROLE_LAST) {
		fit->words++;
		return;
	}
	fit->rows++;
	error = field_extend(&wide, role, text);
	/* Its row will be bad, but a round address still shows what the column holds. */
	if (error == doubtful_count)
		error = scan_apply_length(&wide, 24);
	if (error || wide.masked ||
	    (role == ROLE_LENGTH && span_prefix_length(&wide.entry.src, family) < 8)) {
		fit->misfits++;
		return;
	}
	ends = addr_number(&wide.entry.src.first, family) |
	       ~addr_number(&wide.entry.src.last, family);
	fit->round_bits += __builtin_ctz((uint32_t)ends | 1 << 12);
	fit->misfits += role == ROLE_COUNT && ends & 1 && !span_is_host(&wide.entry.src);
	if (role == ROLE_LENGTH && (*text.at == '/' || !size_parse(text, &length)))
		fit->round_bits += ROUND_BITS_MIN;
}

bool fit_holds(const struct fit *fit, enum role role)
{
	/* Any number is a count, and half of them are even. Few are a length that fits. */
	const uint64_t bits_a_row = role == ROLE_COUNT ? 4 : role == ROLE_LAST;

	return fit->misfits <= fit->rows / 10 && fit->words <= fit->rows &&
	       fit->round_bits >=
		       MAX(ROUND_BITS_MIN + (role == ROLE_COUNT), bits_a_row * fit->rows);
}

bool take_asn(struct slice *text, uint32_t *asn)
{
	if (slice_length(*text) > 2 && (text->at[0] | 0x20) == 'a' && (text->at[1] | 0x20) == 's')
		text->at += 2;
	return scan_number(text, UINT32_MAX, asn);
}

static enum verdict verdict_in(enum role role, struct slice text)
{
	const enum verdict verdict = verdict_of(text);

	if (role == ROLE_ALLOWS)
		return is_among(text, " true yes y 1 ") ? VERDICT_EXCEPT : VERDICT_NONE;
	if (role == ROLE_BLOCKS)
		return is_among(text, " false no n 0 ") ? VERDICT_EXCEPT : VERDICT_NONE;
	if (role == ROLE_ACTION && !verdict && is_among(text, " del delete remove "))
		return VERDICT_EXCEPT;
	if (role == ROLE_ACTION)
		return verdict ?: label_allows(text) ? VERDICT_ALLOW : VERDICT_NONE;
	return verdict == VERDICT_OK ? VERDICT_NONE : verdict;
}

void facts_note(struct facts *facts, enum role role, struct slice text)
{
	enum verdict verdict;

	if (role == ROLE_COUNTRY) {
		facts->country = facts->country ?: country_number(text);
	} else if (role == ROLE_ASN) {
		take_asn(&text, &facts->asn);
	} else if (role == ROLE_PLACE) {
		scan_number(&text, UINT32_MAX, &facts->place);
	} else if (role_is_verdict(role)) {
		verdict = verdict_in(role, text);
		facts->verdict = MAX(facts->verdict, verdict);
	}
}

void facts_merge(struct facts *facts, const struct facts *outer)
{
	facts->asn = facts->asn ?: outer->asn;
	facts->place = facts->place ?: outer->place;
	facts->country = facts->country ?: outer->country;
	facts->verdict = facts->verdict ?: outer->verdict;
}
