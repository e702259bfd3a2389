// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What `ipset save` and `ipset list` print, and scripts of ipset commands. */
#include "lists/exceptions.h"
#include "lists/forms/forms.h"
#include "lists/forms/sets.h"

static inline void take_flags(struct slice *text)
{
	while (slice_peek(*text) == '-' &&
	       (take_keyword(text, "-exist") || take_keyword(text, "-!") ||
		take_keyword(text, "-quiet") || take_keyword(text, "-q")))
		;
}

static inline void take_program(struct slice *line)
{
	take_keyword(line, "sudo");
	take_keyword(line, "ipset");
	take_flags(line);
}

static inline bool take_command(struct slice *line, const char *name, const char *old_name)
{
	if (!take_keyword(line, name) && !take_keyword(line, old_name))
		return false;
	take_flags(line);
	return true;
}

static void read_type(struct set *set, struct slice type)
{
	set->holds_networks = is_chosen("hash:net,nethash", type);
	set->foreign = !set->holds_networks && !is_chosen("hash:ip,bitmap:ip,iphash,ipmap", type);
}

static void read_header(struct set *set, struct slice options)
{
	enum bw_family family = BW_IPV4;

	while (!slice_empty(options)) {
		const struct slice word = take_word(&options);

		if (slice_is(word, "inet6"))
			family = BW_IPV6;
		else if (slice_is(word, "netmask"))
			scan_number(&options, 128, &set->netmask);
	}
	set->has_family[family] = true;
}

static void read_element(struct reader *reader, struct set *set, struct slice line,
			 struct slice rest, bool deletes)
{
	struct scanned scanned;
	struct entry *entry = &scanned.entry;
	const char *error;

	if (set->foreign)
		return;
	error = scan_span(&rest, &scanned);
	if (!error && !take_blanks(&rest) && !slice_empty(rest))
		error = *rest.at == ',' ?
				"an element with several parts blocks less than its address" :
				scan_trailing_text;
	if (!set_takes(reader, set, entry, line, error))
		return;
	if (set->netmask && set->netmask < family_bits(entry->family))
		entry->src = (struct bw_span){
			prefix_span(&entry->src.first, set->netmask, entry->family).first,
			prefix_span(&entry->src.last, set->netmask, entry->family).last
		};
	if (deletes)
		exceptions_add(reader, entry,
			       set->holds_networks ? REACH_EARLIER_EQUAL : REACH_EARLIER);
	else
		sets_add(reader, &scanned, rest);
}

static void read_emptying(struct sets *sets, struct slice rest, const char *command)
{
	const struct set *set;

	if (!is_comment(rest)) {
		sets_empty(sets, sets_get(sets, take_word(&rest)), command);
		return;
	}
	vec_for_each(set, &sets->all)
		sets_empty(sets, set, command);
}

static bool read_command(struct sets *sets, struct slice line)
{
	struct slice rest = line;
	struct set *set;
	bool deletes;

	take_program(&rest);
	deletes = take_command(&rest, "del", "-D");
	if (deletes || take_command(&rest, "add", "-A")) {
		set = sets_get(sets, take_word(&rest));
		read_element(sets->reader, set, line, rest, deletes);
	} else if (take_command(&rest, "create", "-N")) {
		set = sets_get(sets, take_word(&rest));
		take_flags(&rest);
		read_type(set, take_word(&rest));
		read_header(set, rest);
	} else if (take_command(&rest, "swap", "-W") || take_command(&rest, "rename", "-E")) {
		sets_get(sets, take_word(&rest))->swapped = true;
		sets_get(sets, take_word(&rest))->swapped = true;
	} else if (take_command(&rest, "flush", "-F")) {
		read_emptying(sets, rest, "flush");
	} else if (take_command(&rest, "destroy", "-X")) {
		read_emptying(sets, rest, "destroy");
	} else {
		return slice_is(rest, "COMMIT");
	}
	return true;
}

/* A line of `ipset list`, which is about the set that was named last. */
static bool read_listing(struct sets *sets, struct slice line)
{
	struct set *set = sets->all.count ? (struct set *)sets->all.items + sets->recent : NULL;

	if (take_keyword(&line, "Name:"))
		return sets_get(sets, line);
	if (!set)
		return false;
	if (is_letter(*line.at) &&
	    starts_with_any(line,
			    "Revision:,Size in memory:,References:,Number of entries:,Members:"))
		return true;
	if (take_keyword(&line, "Type:"))
		read_type(set, line);
	else if (take_keyword(&line, "Header:"))
		read_header(set, line);
	else if (set->foreign || scan_resembles_address(line))
		read_element(sets->reader, set, line, line, false);
	else
		return false;
	return true;
}

static void read_ipset(struct reader *reader)
{
	struct sets sets = { .reader = reader };
	bool listing = false;
	struct slice line;

	while (reader_next(reader, &line)) {
		listing |= slice_starts(line, "Name: ");
		if (!(listing ? read_listing(&sets, line) : read_command(&sets, line)))
			reader_skip_other(reader, line);
	}
	sets_finish(&sets);
}

static enum vote vote_ipset(struct slice line)
{
	bool creates;

	take_program(&line);
	creates = take_command(&line, "create", "-N");
	if (creates || take_command(&line, "add", "-A"))
		take_word(&line);
	else if (!(creates = take_keyword(&line, "Type:")))
		return VOTE_NO;
	if (!creates)
		return scan_resembles_address(line);
	return slice_starts(line, "hash:") || slice_starts(line, "bitmap:") ? VOTE_CERTAIN :
									      VOTE_NO;
}

const struct form form_ipset = { .name = "ipset", .vote = vote_ipset, .read = read_ipset };
