// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "bans/journal_table.h"

#include <sys/param.h>

#define BATCH_BANS_FEWEST 16384

/* With more batches, the first would fill so little of the reserved table that it would shrink. */
#define BATCHES_MOST 16

typedef bool line_test(const struct journal *journal, const struct journal_line *line);

static bool is_for_table(const struct journal *journal, const struct journal_line *line)
{
	return !line->next && !journal_is_of_limit(journal_batch_of(journal, line));
}

static bool is_in_force(const struct journal *journal, const struct journal_line *line)
{
	return is_for_table(journal, line) && journal_in_force(journal, line);
}

static bool is_inherited(const struct journal *journal, const struct journal_line *line)
{
	return is_for_table(journal, line) && journal_is_timed(line) &&
	       !journal_batch_of(journal, line)->is_of_this_boot;
}

/* A batch of bans, with copies of their strings. */
struct batch {
	struct vec bans;
	struct vec strings; /* it has room for all of them from the start, so they never move */
};

static void batch_free(struct batch *batch)
{
	vec_free(&batch->bans);
	vec_free(&batch->strings);
}

static const char *batch_string(struct batch *batch, const char *text)
{
	const size_t size = strlen(text) + 1;

	return memcpy(vec_extend(&batch->strings, size, 1), text, size);
}

/* Fills @batch from the first @count of @lines. */
static void batch_fill(struct batch *batch, const struct journal *journal,
		       const struct journal_line *const *lines, size_t count, bool replaces)
{
	struct journal_strings strings;
	size_t bytes = 0;

	batch->bans.count = batch->strings.count = 0;
	for (size_t i = 0; i < count; i++)
		bytes += lines[i]->bytes;
	vec_reserve(&batch->strings, bytes, 1);
	for (size_t i = 0; i < count; i++) {
		struct ban ban = journal_ban(journal, lines[i], &strings);

		ban.owner = batch_string(batch, ban.owner);
		ban.note = batch_string(batch, ban.note);
		ban.replaces = replaces;
		*vec_push(&batch->bans, struct ban) = ban;
	}
}

/* A batch that fails keeps no other out. */
static int add_lines(const struct instance *instance, const struct journal *journal,
		     line_test *is_wanted, bool replaces, struct live_tally *tally,
		     struct error *error)
{
	struct batch batch __attribute__((cleanup(batch_free))) = { 0 };
	AUTO_VEC struct vec lines = { 0 };
	const struct journal_line *line;
	int result = 0;

	vec_for_each(line, &journal->lines)
		if (is_wanted(journal, line))
			*vec_push(&lines, const struct journal_line *) = line;
	for (size_t done = 0; done < lines.count; done += batch.bans.count) {
		const size_t most = MAX(lines.count / BATCHES_MOST, BATCH_BANS_FEWEST);
		const size_t left = lines.count - done;

		batch_fill(&batch, journal, (const struct journal_line **)lines.items + done,
			   MIN(left, most), replaces);
		if (!done && !replaces && left > most &&
		    live_reserve(instance, &batch.bans, left, error))
			return -1;
		if (live_add(instance, &batch.bans, tally, NULL, error))
			result = -1;
	}
	return result;
}

int journal_to_table(const struct instance *instance, const struct journal *journal, bool *exact,
		     struct error *error)
{
	AUTO_MAPPED struct mapped table = { 0 };
	struct live_tally tally = { 0 };
	const size_t *of = tally.of;

	if (add_lines(instance, journal, is_in_force, false, &tally, error) ||
	    slot_open(instance, BW_SLOT_LIVE, &table, error))
		return -1;
	if (of[LIVE_ADDED])
		error_inform(error, "restored %zu live %s", of[LIVE_ADDED],
			     entry_or_entries(of[LIVE_ADDED]));
	*exact = !of[LIVE_UPDATED] && of[LIVE_ADDED] + of[LIVE_UNCHANGED] ==
					      live_table_count(table.base, BW_LIVE_BAN) +
						      live_table_count(table.base, BW_LIVE_ALLOW);
	return 0;
}

int journal_retime_table(const struct instance *instance, const struct journal *journal,
			 struct error *error)
{
	return add_lines(instance, journal, is_inherited, true, &(struct live_tally){ 0 }, error);
}

static bool says_the_same(const struct journal *journal, const struct journal_line *line,
			  const struct ban *ban)
{
	struct journal_strings strings;
	const struct ban saved = journal_ban(journal, line, &strings);

	return saved.until / BW_SECOND == ban->until / BW_SECOND && saved.forced == ban->forced &&
	       !strcmp(saved.note, ban->note);
}

int journal_from_table(const struct instance *instance, const struct journal *journal,
		       struct journal_draft *draft, struct error *error)
{
	AUTO_FREE bool *in_table = must_calloc(journal->lines.count + 1, sizeof(*in_table));
	const struct journal_line *first = journal->lines.items, *line;
	AUTO_MAPPED struct mapped table = { 0 };
	struct journal_strings strings;
	struct ban ban;

	if (slot_open(instance, BW_SLOT_LIVE, &table, error))
		return -1;
	for (uint32_t at = 0; live_table_next(table.base, &at, &ban);) {
		line = journal_find(journal, &ban);
		if (line)
			in_table[line - first] = true;
		if (!line || !says_the_same(journal, line, &ban))
			journal_draft_ban(draft, &ban);
	}
	vec_for_each(line, &journal->lines) {
		if (in_table[line - first] || !is_in_force(journal, line))
			continue;
		ban = journal_ban(journal, line, &strings);
		if (bw_in_force(ban.until)) {
			ban_make_lift(&ban);
			journal_draft_ban(draft, &ban);
		}
	}
	return 0;
}
