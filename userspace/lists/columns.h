/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A column of a table or a plain list, or all JSON members of one name. What a value means follows
 * from the column's name and the options alone. Where the name leaves that open, the values are
 * counted, and the counts can do only one thing: refuse the file.
 */
#pragma once

#include "lists/reader.h"

#define COLUMN_NAME_BYTES 64

/* The values that would make networks of the hosts beside them, and how many host bits in all. */
struct size_tally {
	uint64_t values, bits;
};

/* The kinds of values in a column that may be of actions, as bits. */
enum word {
	WORD_OTHER = 1,
	WORD_BLOCKS = 2,
	/* The first of the rest is named in a refusal. */
	WORD_REJECTS = 4, /* as rules do, and labels do not */
	WORD_ALLOWS = 8,
	WORD_HINT = 16,	  /* it may allow, and was not taken so */
	WORD_PHRASE = 32, /* it starts with such a word in lower case */
};

struct column {
	char name[COLUMN_NAME_BYTES]; /* as the options take it: in a table, its number */
	enum role role;
	bool chosen;	     /* by an option, which says what it holds */
	bool vague_length;   /* its name may also mean a network, so other text in it is no error */
	bool expects_action; /* it is the word after the entry, as in Postfix's tables */
	const char *entry_name; /* of the column with the entries, for advice */

	uint64_t values;
	struct size_tally lengths, counts;
	uint64_t masks; /* values such as /24 that widened their rows */
	uint32_t size_line;

	uint8_t words;	      /* enum word */
	uint8_t idle_actions; /* a bit for each enum action among the values that had no effect */
	uint32_t word_line;
	char word[24];
	char blocking[200]; /* the words that block, with commas between them */
};

/* Sets the role, as far as --action-column and the @conditions on this column leave it. */
void column_set_role(struct column *column, const struct reader *reader, struct slice label,
		     enum role role, uint32_t conditions);

/* Whether its value @text, which is not empty, is a length, a count or an end. */
bool column_widens_by(const struct column *column, struct slice text);

/* Notes that the value @text is of these kinds of @words. */
void column_note(struct column *column, const struct reader *reader, enum word words,
		 struct slice text);

/* Whether all its values that had no effect were actions. One other value ends the watch. */
static inline bool column_is_watched(const struct column *column)
{
	return !(column->idle_actions & 1 << ACTION_NONE);
}

/* Notes such a value. */
void column_watch(struct column *column, const struct reader *reader, struct slice text);

/* The host bits, up to 8, that @length would give @entry; or -1 if it is no length of it. */
int length_fit(const struct entry *entry, uint32_t length);

/* A quick test that every size passes: it needs zeros at the end of a host. */
static inline bool may_be_size(const struct entry *entry, uint32_t number)
{
	const uint32_t addr = entry->src.first.word[0];

	return number >= 8 && (entry->family != BW_IPV4 || !((addr | number) & 15) ||
			       (number <= 32 && !(uint32_t)((uint64_t)addr << number)));
}

const char *column_read_any(struct column *column, const struct reader *reader, struct slice text,
			    struct scanned *entry, struct facts *facts);

/*
 * Applies a value that is not empty to its row's @facts and @entry, which may be NULL. Returns as
 * entry_parse(). Most values under no clear name are other words, dates and plain numbers.
 */
static ALWAYS_INLINE const char *column_read(struct column *column, const struct reader *reader,
					     struct slice text, struct scanned *entry,
					     struct facts *facts)
{
	struct slice rest = text;
	uint32_t number;

	if (column->role < ROLE_SIZE || column->role > ROLE_STATUS || !entry ||
	    (is_letter(*text.at) ?
		     action_of(text) :
		     !is_date(text) && (!scan_number(&rest, UINT32_MAX, &number) ||
					!slice_empty(rest) || may_be_size(&entry->entry, number))))
		return column_read_any(column, reader, text, entry, facts);
	column->values++;
	column->words |= WORD_OTHER;
	return NULL;
}

/* Once all is read: refuses the file if the column might have meant something else. */
void column_judge(const struct column *column, struct reader *reader);
