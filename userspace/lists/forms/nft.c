// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The named sets of an nftables script or listing. Rules and maps are passed over. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"
#include "lists/forms/sets.h"

struct nft {
	struct sets sets;
	struct set *set;       /* whose body or elements are open, or NULL */
	size_t depth;	       /* of braces */
	size_t set_depth;      /* inside the set's body, or 0 */
	size_t elements_depth; /* inside its elements, or 0 */
	bool deletes;	       /* the open elements are being deleted */
	bool variable;	       /* they are a define's, and need not be addresses */
};

/* A shell script puts a quote or a backslash between a set's name and its brace. */
static struct slice last_word(struct slice text)
{
	struct slice word;

	while (text.end > text.at &&
	       (text.end[-1] == '\'' || text.end[-1] == '\\' || is_blank(text.end[-1])))
		text.end--;
	word = (struct slice){ text.end, text.end };
	while (word.at > text.at && !is_blank(word.at[-1]))
		word.at--;
	return unquote(word);
}

static void read_element(struct nft *nft, struct slice *text)
{
	struct reader *reader = nft->sets.reader;
	struct slice element = *text, options;
	struct scanned scanned;
	const char *error = scan_span(text, &scanned);
	const bool spaced = take_blanks(text);

	options = slice_trim(take_until(text, "{};#,"));
	element.end = text->at;
	if (!error && !slice_empty(options) && (!spaced || !is_letter(*options.at)))
		error = spaced && !is_digit(*options.at) ?
				"an element with several parts blocks less than its address" :
				scan_trailing_text;
	if (nft->set->foreign ||
	    (error && nft->variable && !nft->set->filled && !scan_resembles_address(element)))
		return;
	if (!set_takes(reader, nft->set, &scanned.entry, element, error))
		return;
	if (nft->deletes)
		exceptions_add(reader, &scanned.entry, REACH_EARLIER);
	else
		sets_add(reader, &scanned, options);
}

static void open_elements(struct nft *nft, struct set *set, bool deletes, bool variable)
{
	nft->set = set;
	nft->elements_depth = nft->depth + 1;
	nft->deletes = deletes;
	nft->variable = variable;
}

/* @head is the text before an opening brace. */
static void read_opening(struct nft *nft, struct slice head)
{
	const bool deletes = take_keyword(&head, "delete") || take_keyword(&head, "destroy");
	bool map;

	if (nft->set_depth) {
		if (slice_starts(head, "elements"))
			open_elements(nft, nft->set, false, false);
		return;
	}
	if (!take_keyword(&head, "add"))
		take_keyword(&head, "create");
	if (take_keyword(&head, "element")) {
		open_elements(nft, sets_get(&nft->sets, last_word(head)), deletes, false);
	} else if ((map = take_keyword(&head, "map")) ||
		   (nft->depth < 2 && take_keyword(&head, "set"))) {
		nft->set = sets_get(&nft->sets, last_word(head));
		nft->set->foreign |= map;
		nft->set_depth = nft->depth + 1;
	} else if (take_keyword(&head, "define") ||
		   (!nft->depth && slice_starts(head, "elements"))) {
		open_elements(nft, sets_get(&nft->sets, slice_trim(slice_before(head, '='))), false,
			      true);
	}
}

static void read_type(struct set *set, struct slice type)
{
	if (is_chosen("ipv4_addr,ip saddr,ip daddr", type))
		set->has_family[BW_IPV4] = true;
	else if (is_chosen("ipv6_addr,ip6 saddr,ip6 daddr", type))
		set->has_family[BW_IPV6] = true;
	else
		set->foreign = true;
}

static void read_statement(struct nft *nft, struct slice statement)
{
	if (nft->set_depth) {
		if (take_keyword(&statement, "type") || take_keyword(&statement, "typeof"))
			read_type(nft->set, statement);
	} else if ((take_keyword(&statement, "flush") || take_keyword(&statement, "delete")) &&
		   take_keyword(&statement, "set")) {
		sets_empty(&nft->sets, sets_get(&nft->sets, last_word(statement)),
			   "flush or delete");
	} else if (!nft->depth && (scan_resembles_address(statement) || is_markup(statement) ||
				   slice_starts(statement, "add element"))) {
		reader_skip(nft->sets.reader, statement, "not an element of a set");
	}
}

static void close_brace(struct nft *nft)
{
	if (nft->depth == nft->elements_depth)
		nft->elements_depth = 0;
	if (nft->depth == nft->set_depth)
		nft->set_depth = 0;
	nft->depth -= !!nft->depth;
}

static bool is_blocking_rule(struct slice line)
{
	if (slice_starts(line, "add element") || is_digit(slice_peek(line)))
		return false;
	line = slice_before(line, '#');
	return slice_contains(line, "saddr ") &&
	       (slice_contains(line, " drop") || slice_contains(line, " reject")) &&
	       scan_mentions_address(line);
}

static void read_line(struct nft *nft, struct slice rest)
{
	take_keyword(&rest, "nft");
	if (!nft->set_depth && is_blocking_rule(rest))
		reader_skip(nft->sets.reader, rest, "a rule, and only named sets are read");
	for (; !slice_empty(rest) && *rest.at != '#'; take_blanks(&rest)) {
		struct slice phrase;

		if (take(&rest, "{")) {
			nft->depth++;
		} else if (take(&rest, "}")) {
			close_brace(nft);
		} else if (take(&rest, ";") || take(&rest, ",")) {
			continue;
		} else if (nft->elements_depth) {
			read_element(nft, &rest);
		} else {
			phrase = slice_trim(take_until(&rest, "{};#"));
			if (slice_peek(rest) == '{')
				read_opening(nft, phrase);
			else
				read_statement(nft, phrase);
		}
	}
}

static void read_nft(struct reader *reader)
{
	struct nft nft = { .sets.reader = reader };
	struct slice line;

	while (reader_next_continued(reader, &line))
		read_line(&nft, line);
	if (nft.depth)
		reader_refuse(reader, reader->line,
			      "the nft file is cut off before a closing brace; save it again");
	sets_finish(&nft.sets);
}

static enum vote vote_nft(struct slice line)
{
	take_keyword(&line, "nft");
	return slice_peek(line) >= 'a' &&
			       starts_with_any(
				       line,
				       "table ,set ,add set ,add element ,create element ,define ,elements") &&
			       slice_find(line, '{') && !slice_contains(line, "={}") ?
		       VOTE_CERTAIN :
		       VOTE_NO;
}

const struct form form_nft = { .name = "nft", .vote = vote_nft, .read = read_nft };
