// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "lists/columns.h"

#include <stdio.h>
#include <sys/param.h>

#include "lists/numbers.h"

/* One /28 is enough to doubt. One /30 among hosts is not. */
#define DOUBTFUL_BITS 4

static enum role without_actions(enum role role)
{
	if (role == ROLE_UNNAMED)
		return ROLE_SIZE;
	return role >= ROLE_STATUS && role <= ROLE_TIMES_BLOCKED ? ROLE_NONE : role;
}

static enum role with_actions(enum role role)
{
	if (role == ROLE_ALLOWS || role == ROLE_TIMES_ALLOWED)
		return ROLE_ALLOWS;
	return role == ROLE_BLOCKS || role == ROLE_TIMES_BLOCKED ? ROLE_BLOCKS : ROLE_ACTION;
}

void column_set_role(struct column *column, const struct reader *reader, struct slice label,
		     enum role role, uint32_t conditions)
{
	const char *choice = reader->options->action_column;
	const bool sure = role >= ROLE_ACTION && role <= ROLE_BLOCKS;

	if (choice && (slice_is_any_case(label, choice) || !strcmp(column->name, choice))) {
		role = with_actions(role);
		column->chosen = true;
	} else if (choice || (conditions && !sure)) {
		role = without_actions(role);
	}
	if (reader->selection.naming & conditions)
		role = without_actions(role);
	/* A pair in --column says all that there is to say of sizes with no clear name. */
	if (strpbrk(reader->options->column ?: "", "-/+") && role >= ROLE_SIZE &&
	    role <= ROLE_UNNAMED)
		role = role == ROLE_UNNAMED ? ROLE_STATUS : ROLE_NONE;
	column->role = role;
	if (choice || conditions)
		column->idle_actions = 1 << ACTION_NONE;
	column->vague_length = role == ROLE_LENGTH && is_among(label, " cidr prefix ");
}

bool column_widens_by(const struct column *column, struct slice text)
{
	if (column->role != ROLE_LENGTH || column->chosen)
		return role_widens(column->role);
	/* It may be the entry itself, or the network around it. */
	if ((is_digit(*text.at) && block_find(text, '/', ':') < text.end) ||
	    (!field_is_mask(text) && scan_resembles_address(text)))
		return false;
	return !column->vague_length || is_digit(*text.at) || size_parse(text, &(uint32_t){ 0 });
}

int length_fit(const struct entry *entry, uint32_t length)
{
	const enum bw_family family = entry->family;

	if (entry->scope.protocol || length < 8 || length > family_bits(family))
		return -1;
	if (!span_is_host(&entry->src))
		return span_prefix_length(&entry->src, family) == (int)length ? 0 : -1;
	if (addr_number(&entry->src.first, family) & prefix_host_bits(length, family))
		return -1;
	return (int)MIN(family_bits(family) - length, 8);
}

/* Any number is a count of something, so only a multiple of 16 from such an address fits. */
static int count_fit(const struct entry *entry, uint32_t count)
{
	const uint32_t bits = entry->src.first.word[0] | count;

	if (entry->family != BW_IPV4 || !count || bits & 15 || !span_is_host(&entry->src))
		return -1;
	return __builtin_ctz(bits | 256);
}

static void tally_size(struct column *column, const struct reader *reader, struct size_tally *tally,
		       int bits)
{
	if (bits < 0)
		return;
	tally->values++;
	tally->bits += bits;
	if (bits && !column->size_line)
		column->size_line = reader->line;
}

static const char *widen(struct scanned *entry, enum role role, struct slice text,
			 struct facts *facts)
{
	const bool was_host = span_is_host(&entry->entry.src);
	const char *error = field_extend(entry, role, text);

	facts->widened |= was_host && !span_is_host(&entry->entry.src);
	return error;
}

/* A slash or a netmask says by itself that it is a length. A bare number does not. */
static void read_size(struct column *column, const struct reader *reader, struct slice text,
		      struct scanned *entry, struct facts *facts)
{
	uint32_t number;

	column->values++;
	if (*text.at == '/' || field_is_mask(text)) {
		struct scanned wide = *entry;

		if (field_extend(&wide, ROLE_LENGTH, text))
			return;
		widen(entry, ROLE_LENGTH, text, facts);
		column->lengths.values++;
		if (facts->widened && !column->masks++)
			column->size_line = reader->line;
	} else if (!is_letter(*text.at) && size_parse(text, &number)) {
		if (column->role != ROLE_AMOUNT)
			tally_size(column, reader, &column->lengths,
				   length_fit(&entry->entry, number));
		tally_size(column, reader, &column->counts, count_fit(&entry->entry, number));
	}
}

static void keep_word(struct column *column, const struct reader *reader, struct slice word)
{
	if (column->word_line)
		return;
	column->word_line = reader->line;
	snprintf(column->word, sizeof(column->word), "%.*s", SLICE_ARGS(word));
}

void column_note(struct column *column, const struct reader *reader, enum word words,
		 struct slice text)
{
	column->words |= words;
	if (words >= WORD_REJECTS)
		keep_word(column, reader, text);
}

/* Rules reject in several ways, such as REJECT and REJECT-DROP, and the advice must name all. */
static enum word note_blocking(struct column *column, struct slice text)
{
	if (column->expects_action)
		return WORD_BLOCKS;
	if (!is_chosen(column->blocking, text)) {
		const size_t used = strlen(column->blocking);

		snprintf(column->blocking + used, sizeof(column->blocking) - used, "%s%.*s",
			 used ? "," : "", SLICE_ARGS(text));
	}
	return slice_starts(text, "REJECT") ||
			       (slice_starts(text, "reject") && column->role == ROLE_UNNAMED) ?
		       WORD_BLOCKS | WORD_REJECTS :
		       WORD_BLOCKS;
}

/* The action holds only if column_judge() finds that the whole column is of actions. */
static enum action read_status(struct column *column, const struct reader *reader,
			       struct slice text)
{
	const enum action action = is_letter(*text.at) ? action_of(text) : ACTION_NONE;

	if (!action || (action == ACTION_OK && !column->expects_action)) {
		column_note(column, reader, action ? WORD_HINT : WORD_OTHER, text);
		return ACTION_NONE;
	}
	column_note(column, reader,
		    action == ACTION_BLOCK ? note_blocking(column, text) : WORD_ALLOWS, text);
	return action;
}

void column_watch(struct column *column, const struct reader *reader, struct slice text)
{
	const enum action action = action_of(text);

	column->idle_actions |= 1 << action;
	if (action > ACTION_BLOCK)
		keep_word(column, reader, text);
}

static enum action read_flag(struct column *column, const struct reader *reader, struct slice text)
{
	const enum role role = column->role;
	const bool allows = role == ROLE_ALLOWS || role == ROLE_TIMES_ALLOWED;

	if (!is_digit(*text.at))
		return is_among(text, allows ? " true yes y t " : " false no n f ") ?
			       ACTION_EXCEPT :
			       ACTION_NONE;
	text = whole_part(text);
	if (!slice_is(text, allows ? "1" : "0"))
		column->words |= slice_is(text, allows ? "0" : "1") ? 0 : WORD_OTHER;
	else if (role == ROLE_ALLOWS || role == ROLE_BLOCKS)
		return ACTION_EXCEPT;
	else
		column_note(column, reader, WORD_HINT, text);
	return ACTION_NONE;
}

const char *column_read_any(struct column *column, const struct reader *reader, struct slice text,
			    struct scanned *entry, struct facts *facts)
{
	const enum role role = column->role;
	enum action action = ACTION_NONE;

	if (role_widens(role)) {
		if (!entry || !column_widens_by(column, text))
			return NULL;
		return widen(entry, role, text, facts);
	}
	if (entry && role >= ROLE_SIZE && role <= ROLE_UNNAMED)
		read_size(column, reader, text, entry, facts);
	if (role == ROLE_UNNAMED || role == ROLE_STATUS)
		action = read_status(column, reader, text);
	else if (role == ROLE_ACTION)
		action = action_of(text);
	else if (role >= ROLE_ALLOWS && role <= ROLE_TIMES_BLOCKED)
		action = read_flag(column, reader, text);
	else if (role >= ROLE_COUNTRY)
		facts_note(facts, role, text);
	if (role == ROLE_ACTION && !action && is_among(text, " del delete remove "))
		action = ACTION_EXCEPT;
	facts->action = MAX(facts->action, action);
	return NULL;
}

static bool may_be_sizes(const struct column *column, const struct size_tally *tally)
{
	return tally->values * 2 > column->values && tally->bits >= DOUBTFUL_BITS;
}

static bool may_be_actions(const struct column *column, const struct reader *reader)
{
	const uint8_t words = column->words;
	const bool mixed = words & WORD_OTHER;

	if (column_is_watched(column) && column->idle_actions & 1 << ACTION_BLOCK &&
	    column->idle_actions >= 1 << ACTION_OK)
		return true;
	if (words & (mixed ? WORD_HINT : WORD_HINT | WORD_PHRASE) &&
	    words & (WORD_BLOCKS | WORD_ALLOWS))
		return true;
	if (words & WORD_HINT && !mixed &&
	    (column->expects_action || column->role >= ROLE_TIMES_ALLOWED))
		return true;
	if (reader_allows(reader))
		return false;
	if (mixed)
		return words & (WORD_ALLOWS | WORD_REJECTS);
	return words & WORD_ALLOWS && !(words & WORD_BLOCKS) && !column->expects_action;
}

void column_judge(const struct column *column, struct reader *reader)
{
	const char *const name = column->name, *const entry = column->entry_name;
	const bool lengths = may_be_sizes(column, &column->lengths) ||
			     (column->masks && column->lengths.values < column->values);

	if (lengths || may_be_sizes(column, &column->counts))
		reader_refuse(
			reader, column->size_line,
			"ambiguous: column %s may be the size of a network; read networks with --column %s%c%s, or single addresses with --column %s-%s",
			name, entry, lengths ? '/' : '+', name, entry, entry);
	if (!may_be_actions(column, reader))
		return;
	if (column->words & WORD_REJECTS && column->words & WORD_OTHER)
		reader_refuse(
			reader, column->word_line,
			"ambiguous: column %s says %s on only some rows; take those with --where %s=%s, all that do not allow with --action-column %s, or every row with --action-column none",
			name, column->blocking, name, column->blocking, name);
	else
		reader_refuse(
			reader, column->word_line,
			"ambiguous: \"%s\" in column %s may say not to block its row; if so, give --action-column %s, or take every row with --action-column none",
			column->word, name, name);
}
